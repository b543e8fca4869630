#include "solver/lq/weighted_ridge.h"

#include <algorithm>

#include "linalg/pivoted_qr.h"

namespace basisfit {
namespace {

constexpr arma::uword kPanelTerms = 512;
/// Newton's method corrects the error of a step, so five digits are plenty.
constexpr double kLeastReciprocalCondition = 1e-5;

/// Columns `first` to `last` of B.
arma::mat scaled_columns(const UnitProblem& unit, const arma::vec& scales, arma::uword first,
                         arma::uword last) {
  arma::mat columns(unit.rows(), last - first + 1, arma::fill::none);
  for (arma::uword term = first; term <= last; ++term) {
    columns.col(term - first) =
        unit.original().a.whole().col(term) * unit.inverse_norms()[term] * scales[term];
  }
  return columns;
}

}  // namespace

WeightedRidge::WeightedRidge(const UnitProblem& unit, const arma::vec& scales)
    : unit_(unit), scales_(scales), wide_(unit.terms() > unit.rows()) {
  if (!factor_products()) factor_columns();
}

bool WeightedRidge::factor_products() {
  arma::mat products(unit_.rows(), unit_.rows(), arma::fill::eye);
  const arma::uword width = wide_ ? kPanelTerms : unit_.terms();
  for (arma::uword first = 0; first < unit_.terms(); first += width) {
    const arma::mat b =
        scaled_columns(unit_, scales_, first, std::min(first + width, unit_.terms()) - 1);
    products += wide_ ? arma::mat(b * b.t()) : arma::mat(b.t() * b);
  }
  if (!arma::chol(r_, products)) return false;
  // The sizes of B's columns do no harm to BᵀB.
  arma::mat scaled = r_;
  if (!wide_) scaled.each_row() /= arma::sqrt(products.diag()).t();
  return arma::rcond(arma::trimatu(scaled)) > kLeastReciprocalCondition;
}

// With the largest rows first and the columns pivoted, the error of each row is relative to it.
void WeightedRidge::factor_columns() {
  arma::mat b = scaled_columns(unit_, scales_, 0, unit_.terms() - 1);
  if (wide_) arma::inplace_trans(b);
  const arma::mat stacked = arma::join_cols(b, arma::eye(b.n_cols, b.n_cols));
  const arma::uvec order = arma::stable_sort_index(arma::max(arma::abs(stacked), 1), "descend");
  const PivotedQr qr(stacked.rows(order));
  r_ = qr.r();
  pivots_ = qr.order();
  q_.set_size(arma::size(stacked));
  q_.rows(order) = qr.q();
}

std::optional<arma::vec> WeightedRidge::quick_residual(const arma::vec& c) const {
  if (!wide_ || !q_.empty()) return {};
  return solve_upper(r_, solve_upper_transposed(r_, c));
}

WeightedRidge::Fit WeightedRidge::fit_wide(const arma::vec& c) const {
  if (const auto residual = quick_residual(c))
    return {scales_ % unit_.correlations(*residual), *residual};
  // [u; r] is the shortest vector with B·u + r = c.
  const arma::vec both = q_ * solve_upper_transposed(r_, c.elem(pivots_));
  return {both.head(unit_.terms()), both.tail(unit_.rows())};
}

WeightedRidge::Fit WeightedRidge::fit(const arma::vec& c, const arma::vec& centre) const {
  if (wide_) {
    Fit fit = fit_wide(arma::any(centre) ? arma::vec(c - unit_.times(scales_ % centre)) : c);
    fit.u += centre;
    return fit;
  }
  arma::vec u(unit_.terms());
  if (q_.empty()) {
    u = solve_upper(r_, solve_upper_transposed(r_, scales_ % unit_.correlations(c) + centre));
  } else {
    u.elem(pivots_) = solve_upper(
        r_, q_.head_rows(unit_.rows()).t() * c + solve_upper_transposed(r_, centre.elem(pivots_)));
  }
  return {u, c - unit_.times(scales_ % u)};
}

// Both BᵀB + I and B·Bᵀ + I have the eigenvalues s² + 1, and df = Σ 1 − 1/(s² + 1).
double WeightedRidge::df() const {
  const arma::mat inverse = inverse_of_upper(r_);
  return std::max(0.0, r_.n_rows - arma::accu(arma::square(inverse)));
}

}  // namespace basisfit
