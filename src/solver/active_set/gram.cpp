#include "solver/active_set/gram.h"

#include <cblas.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "linalg/cross_products.h"

namespace basisfit {
namespace {

constexpr arma::uword kNoSlot = std::numeric_limits<arma::uword>::max();
constexpr arma::uword kPanelWidth = 128;

}  // namespace

void enlarge(arma::mat& matrix, arma::uword rows, arma::uword columns) {
  arma::mat larger(rows, columns, arma::fill::none);
  if (!matrix.empty()) larger.submat(0, 0, arma::size(matrix)) = matrix;
  matrix = std::move(larger);
}

Gram::Gram(const UnitProblem& unit) : unit_(unit), slots_(unit.terms(), kNoSlot) {}

void Gram::include(std::span<const arma::uword> terms) {
  if (unit_.original().cosine) return;
  if (unit_.original().triangular && count_ == 0) include_triangle();
  const arma::uword first = count_;
  Terms fresh;
  for (const arma::uword term : terms) {
    if (slots_[term] != kNoSlot) continue;
    slots_[term] = count_++;
    fresh.push_back(term);
  }
  if (fresh.empty()) return;
  if (count_ > products_.n_cols) {
    const arma::uword room = std::min(unit_.terms(), std::max(2 * count_, 2 * unit_.rows()));
    enlarge(columns_, unit_.rows(), room);
    enlarge(products_, room, room);
  }
  const arma::span all(0, count_ - 1);
  const arma::span added(first, count_ - 1);
  columns_.cols(added) = unit_.columns(fresh);
  const arma::mat products = products_with_last(columns_, count_, fresh.size());
  products_(all, added) = products;
  products_(added, all) = products.t();
}

// Panel by panel, AᵀA(0:end, panel) = A(0:end, 0:end)ᵀ·A(0:end, panel) skips all the zeros.
void Gram::include_triangle() {
  const arma::mat& a = unit_.original().a.whole();
  count_ = unit_.terms();
  std::iota(slots_.begin(), slots_.end(), 0);
  enlarge(products_, count_, count_);
  for (arma::uword first = 0; first < count_; first += kPanelWidth) {
    const arma::uword end = std::min(count_, first + kPanelWidth);
    const arma::span above(0, end - 1);
    const arma::span panel(first, end - 1);
    arma::mat products = a(above, panel);
    products.each_row() %= unit_.inverse_norms()(panel).t();
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, end, end - first, 1,
                a.memptr(), a.n_rows, products.memptr(), end);
    products.each_col() %= unit_.inverse_norms()(above);
    products_(above, panel) = products;
    products_(panel, above) = products.t();
  }
}

arma::mat Gram::block(std::span<const arma::uword> left, std::span<const arma::uword> right) const {
  const auto& cosine = unit_.original().cosine;
  arma::mat result(left.size(), right.size(), arma::fill::none);
  for (arma::uword j = 0; j < right.size(); ++j) {
    for (arma::uword i = 0; i < left.size(); ++i)
      result.at(i, j) =
          cosine ? cosine(left[i], right[j]) : products_.at(slots_[left[i]], slots_[right[j]]);
  }
  return result;
}

}  // namespace basisfit
