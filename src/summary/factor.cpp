#include "summary/factor.h"

#include <cmath>

#include "linalg/triangle.h"
#include "support/error.h"

namespace basisfit {
namespace {

// Cholesky's error is about ε·κ², times a few for the long sums: under 1e-9 at this κ.
constexpr double kMostTrustedCondition = 1000;

/// One Householder reflection, which takes the column √v to (√N, 0, …, 0).
arma::mat reflected(const std::vector<const double*>& rows, std::size_t width, double weight) {
  constexpr std::size_t kTile = 64;  // Columns at a time, so that transposing stays in cache.
  const double root = std::sqrt(weight);
  arma::mat r(rows.size(), width, arma::fill::none);
  arma::vec root_weights(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) root_weights(i) = rows[i][0];
  for (std::size_t start = 0; start < width; start += kTile) {
    const std::size_t end = std::min(width, start + kTile);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = start; j < end; ++j) r.at(i, j) = rows[i][j];
    }
    for (std::size_t j = start; j < end; ++j) {
      arma::vec column = r.unsafe_col(j);
      const double first = arma::dot(root_weights, column) / root;
      column -= root_weights * ((first + column(0)) / (root + root_weights(0)));
      column(0) = first;
    }
  }
  r.col(0).zeros();
  r(0, 0) = root;
  return r;
}

/// Columns that are all 0 are set aside. The target takes part, so that a near-perfect fit, whose
/// RSS would cancel, is doubted too.
arma::mat cholesky(const Summary& summary) {
  const arma::mat& products = summary.square();
  if (summary.underflowed() || !(products.diag().max() < 1e280) || !products.is_finite())
    throw Doubt();
  const arma::uvec live = arma::find(products.diag() > 0);
  const arma::vec norms = arma::sqrt(arma::vec(products.diag()).elem(live));
  arma::mat scaled = products.submat(live, live);
  scaled.each_col() /= norms;
  scaled.each_row() /= norms.t();
  scaled = arma::symmatu(scaled);
  if (!arma::chol(scaled, scaled) || !(condition_number(scaled) <= kMostTrustedCondition))
    throw Doubt();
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

Factor factorize(const Summary& summary) {
  Factor factor{{}, !summary.square().is_empty(), summary.shift(), summary.totals(), {}, {}};
  if (summary.square().is_empty()) {
    factor.r = reflected(summary.kept_rows(), summary.width(), summary.totals().weight);
  } else {
    factor.r = summary.route() == Factorization::qr ? summary.square() : cholesky(summary);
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
