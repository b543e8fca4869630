#include "solver/ridge/echelon.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/pivoted_qr.h"

namespace basisfit {
namespace {

constexpr arma::uword kPanelColumns = 32;
/// A pivot is at least this share of the largest remaining column. Less than 1 lets a whole panel
/// be chosen at once, so that the other columns are updated by matrix products.
constexpr double kLeastPivotShare = 0.5;

/// Reduces [A, b] in place, and keeps the columns that are done in front.
class EchelonBuilder {
 public:
  explicit EchelonBuilder(const UnitProblem& unit)
      : work_(arma::join_rows(unit.original().a.whole(), unit.original().b)),
        terms_(arma::regspace<arma::uvec>(0, unit.terms() - 1)),
        norms_(unit.norms()),
        remaining_(unit.norms()) {
    work_.cols(arma::find(norms_ == 0)).zeros();
    while (rank_ < work_.n_rows && arma::any(remaining_)) eliminate_panel();
  }

  [[nodiscard]] Echelon result() const {
    Echelon echelon;
    arma::mat a(rank_, terms_.n_elem, arma::fill::none);
    for (arma::uword j = 0; j < terms_.n_elem; ++j) {
      a.col(terms_[j]) = work_.col(j).head(rank_);
    }
    echelon.problem.a = std::move(a);
    const arma::vec b = work_.tail_cols(1);
    echelon.problem.b = b.head(rank_);
    echelon.remainder = length(b.tail(b.n_elem - rank_));
    echelon.pivots.assign(terms_.begin(), terms_.begin() + rank_);
    return echelon;
  }

 private:
  void eliminate_panel() {
    const arma::uvec by_size = arma::stable_sort_index(remaining_, "descend");
    const arma::uword width = std::min<arma::uword>(kPanelColumns, arma::accu(remaining_ > 0));
    const double largest_other = width < by_size.n_elem ? remaining_[by_size[width]] : 0;
    const arma::uvec rows = arma::regspace<arma::uvec>(rank_, work_.n_rows - 1);
    const PivotedQr panel(work_(rows, by_size.head(width)));

    arma::uvec pivots = by_size(panel.order());
    arma::uword count = 1;
    for (; count < std::min(width, rows.n_elem); ++count) {
      const double least =
          std::max(kLeastPivotShare * largest_other, kRankTolerance * norms_[pivots[count]]);
      if (!(std::abs(panel.diagonal(count)) > least)) break;
    }
    for (arma::uword k = 0; k < count; ++k) {
      const arma::uword from = pivots[k];
      swap_columns(rank_ + k, from);
      pivots.replace(rank_ + k, from);  // A later pivot may just have moved.
    }
    panel.apply_transposed(count, work_, rank_);
    for (arma::uword k = 0; k < count; ++k, ++rank_) {
      work_.col(rank_).tail(work_.n_rows - rank_ - 1).zeros();
      remaining_[rank_] = 0;
    }
    for (arma::uword j = rank_; j < terms_.n_elem; ++j) {
      if (remaining_[j] > 0) measure_remainder(j);
    }
  }

  void swap_columns(arma::uword i, arma::uword j) {
    work_.swap_cols(i, j);
    std::swap(terms_[i], terms_[j]);
    std::swap(norms_[i], norms_[j]);
    std::swap(remaining_[i], remaining_[j]);
  }

  /// Also sets the longest tail of the column that is only rounding error to 0.
  void measure_remainder(arma::uword j) {
    double* column = work_.colptr(j);
    const double noise = kRankTolerance * norms_[j];
    remaining_[j] = length(column + rank_, work_.n_rows - rank_);
    if (remaining_[j] > noise) return;
    arma::uword end = rank_;
    for (double tail = remaining_[j]; end > 0; --end) {
      tail = std::hypot(tail, column[end - 1]);
      if (tail > noise) break;
    }
    std::fill(column + end, column + work_.n_rows, 0.0);
    remaining_[j] = 0;
  }

  arma::mat work_;
  arma::uword rank_ = 0;
  // These follow the columns of `work_`.
  arma::uvec terms_;
  arma::vec norms_;
  arma::vec remaining_;  ///< The norm below row `rank_`; 0 once a column is done.
};

}  // namespace

Echelon independent_rows(const UnitProblem& unit) { return EchelonBuilder(unit).result(); }

}  // namespace basisfit
