#include "summary/factor.h"

#include <cmath>

#include "linalg/householder.h"
#include "linalg/triangle.h"
#include "support/error.h"

namespace basisfit {
namespace {

// Cholesky's error is about ε·κ², times a few for the long sums: under 1e-9 at this κ.
constexpr double kMostTrustedCondition = 1000;

/// One reflection, which takes the first column, √v, to (−√N, 0, …, 0).
arma::mat reflected(arma::mat rows) {
  const Householder reflection(rows.colptr(0), rows.n_rows);
  for (arma::uword j = 1; j < rows.n_cols; ++j) reflection.apply(rows.colptr(j));
  rows.col(0).zeros();
  rows(0, 0) = reflection.diagonal();
  return rows;
}

/// Columns that are all 0 are set aside. The target takes part, so that a near-perfect fit, whose
/// RSS would cancel, is doubted too.
std::optional<arma::mat> cholesky_factor(const Summary& summary) {
  const arma::mat& products = summary.square();
  if (summary.underflowed() || !(products.diag().max() < 1e280) || !products.is_finite()) return {};
  const arma::uvec live = arma::find(products.diag() > 0);
  const arma::vec norms = arma::sqrt(arma::vec(products.diag()).elem(live));
  arma::mat scaled = products.submat(live, live);
  scaled.each_col() /= norms;
  scaled.each_row() /= norms.t();
  scaled = arma::symmatu(scaled);
  if (!arma::chol(scaled, scaled) || !(condition_number(scaled) <= kMostTrustedCondition))
    return {};
  scaled.each_row() %= norms.t();
  if (live.n_elem == products.n_cols) return scaled;
  arma::mat r(arma::size(products), arma::fill::zeros);
  r.submat(live, live) = scaled;
  return r;
}

}  // namespace

double Factor::variation(std::size_t column) const {
  return length(r.colptr(column) + 1, r.n_rows - 1);
}

double Factor::size(std::size_t column) const {
  return std::hypot(variation(column), r(0, 0) * mean(column));
}

void Factor::clear_noise() {
  for (std::size_t j = 1; j < r.n_cols; ++j) {
    if (variation(j) > kNoVariation * magnitude(j)) continue;
    std::fill_n(r.colptr(j) + 1, r.n_rows - 1, 0.0);
    if (size(j) <= kNoVariation * mean_magnitude(j)) r(0, j) = shift(j) = 0;
  }
}

std::optional<Factor> factorize(const Summary& summary) {
  Factor factor{{}, !summary.square().is_empty(), summary.shift(), summary.totals(), {}, {}};
  if (summary.square().is_empty()) {
    factor.r = reflected(summary.kept_rows());
  } else if (summary.factorization() == Factorization::qr) {
    factor.r = summary.square();
  } else if (auto r = cholesky_factor(summary)) {
    factor.r = std::move(*r);
  } else {
    return {};
  }
  if (factor.r(0, 0) < 0) factor.r.row(0) *= -1;
  factor.magnitude = column_lengths(factor.r);
  if (!factor.magnitude.is_finite()) {
    throw Error("the terms are too large for double precision",
                "rescale the data, or use a lower --degree");
  }
  if (!summary.inherited().is_empty()) {
    factor.magnitude = arma::max(factor.magnitude, summary.inherited());
  }
  factor.mean_magnitude = factor.magnitude;
  factor.clear_noise();
  return factor;
}

}  // namespace basisfit
