#include "summary/summary.h"

#include <cblas.h>

#include "linalg/triangle.h"

namespace basisfit {
namespace {

// With fewer rows at a time, the matrix routines wait for memory.
constexpr std::size_t kRowsWorthABlock = 256;

}  // namespace

void Summary::count(const Totals& more) {
  totals_.rows += more.rows;
  totals_.weight += more.weight;
  totals_.log_weight += more.log_weight;
}

void Summary::add_rows(arma::mat rows, const Totals& totals) {
  count(totals);
  kept_count_ += rows.n_cols;
  kept_.push_back(std::make_shared<arma::mat>(std::move(rows)));
  compress_if_due();
}

void Summary::add_triangle(const arma::mat& triangle, const Totals& totals) {
  count(totals);
  add_square(triangle);
}

void Summary::inherit(const arma::vec& magnitudes) {
  if (magnitudes.is_empty()) return;
  inherited_ = inherited_.is_empty() ? magnitudes : arma::hypot(inherited_, magnitudes);
}

void Summary::add(const Summary& other) {
  count(other.totals_);
  inherit(other.inherited_);
  underflowed_ = underflowed_ || other.underflowed_;
  if (!other.square_.is_empty()) add_square(other.square_);
  kept_.insert(kept_.end(), other.kept_.begin(), other.kept_.end());
  kept_count_ += other.kept_count_;
  compress_if_due();
}

void Summary::add_square(const arma::mat& square) {
  if (square_.is_empty()) {
    square_ = square;
  } else if (route_ == Factorization::qr) {
    absorb_rows(square_, square, true);
  } else {
    square_ += square;
  }
}

void Summary::compress_if_due() {
  const std::size_t terms = width() - 2;
  if (square_.is_empty() ? kept_count_ > terms : kept_count_ >= kRowsWorthABlock) compress();
}

void Summary::settle() {
  if (!square_.is_empty()) compress();
}

/// Visits the kept rows in order, with small parts joined.
template <class Visit>
void Summary::for_each_block(const Visit& visit) const {
  for (auto first = kept_.begin(); first != kept_.end();) {
    auto last = first;
    std::size_t rows = 0;
    while (last != kept_.end() && rows < kRowsWorthABlock) rows += (*last++)->n_cols;
    if (last - first == 1) {
      visit(**first++);
      continue;
    }
    arma::mat joined(width(), rows, arma::fill::none);
    for (double* end = joined.memptr(); first != last; ++first) {
      end = std::copy((*first)->begin(), (*first)->end(), end);
    }
    visit(joined);
  }
}

void Summary::compress() {
  if (square_.is_empty()) square_.zeros(width(), width());
  for_each_block([&](const arma::mat& rows) { absorb(rows); });
  kept_.clear();
  kept_count_ = 0;
}

void Summary::absorb(const arma::mat& rows) {
  if (route_ == Factorization::qr) return absorb_rows(square_, rows.t());
  const auto n = static_cast<int>(width());
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, n, static_cast<int>(rows.n_cols), 1,
              rows.memptr(), n, 1, square_.memptr(), n);
  for (std::size_t j = 0; j < width() && !underflowed_; ++j) {
    underflowed_ = square_(j, j) < 1e-250 && !rows.row(j).is_zero();
  }
}

std::vector<const double*> Summary::kept_rows() const {
  std::vector<const double*> rows;
  for (const auto& part : kept_) {
    for (std::size_t i = 0; i < part->n_cols; ++i) rows.push_back(part->colptr(i));
  }
  return rows;
}

std::vector<Wide> Summary::squared_errors(const arma::vec& anchor, const arma::mat& weights) const {
  // The residual is Z·c, with c = (u, −1) and the change of anchor folded into c₀.
  arma::mat c = arma::join_cols(weights, -arma::ones<arma::rowvec>(weights.n_cols));
  if (const arma::vec offset = shift() - anchor; !offset.is_zero()) c.row(0) += offset.t() * c;

  std::vector<Wide> sums(c.n_cols);
  const auto add_squares = [&](const arma::mat& residuals) {
    for (std::size_t k = 0; k < c.n_cols; ++k) {
      const Wide norm = length(residuals.colptr(k), residuals.n_rows);
      sums[k] += norm * norm;
    }
  };
  for_each_block([&](const arma::mat& rows) { add_squares(rows.t() * c); });
  if (square_.is_empty()) return sums;
  if (route_ == Factorization::qr) {
    add_squares(square_ * c);
  } else {
    const arma::rowvec forms = arma::sum(c % (arma::symmatu(square_) * c));
    for (std::size_t k = 0; k < c.n_cols; ++k) sums[k] += std::max(forms(k), 0.0);
  }
  return sums;
}

Summary sum_of(const std::vector<Summary>& summaries) {
  Summary sum = summaries.front().blank();
  for (const Summary& summary : summaries) sum.add(summary);
  sum.settle();
  return sum;
}

}  // namespace basisfit
