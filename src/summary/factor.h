#pragma once

#include <exception>

#include "summary/summary.h"

namespace basisfit {

/// Cross products do not keep 9 digits of these data. Summarize them again by QR.
class Doubt : public std::exception {};

/// Variation below this share of what it was computed from is rounding error.
constexpr double kNoVariation = 1e-13;

/// A small matrix R with RᵀR = ZᵀZ, for the rows Z = √v·([1, Φ, y] − shift).
///
/// Its first column is (√N, 0, …, 0). So its first row is √N·(means − shift), and the rest is
/// the variation about the means, which is exactly 0 in a constant column.
struct Factor {
  arma::mat r;  ///< Upper triangular, unless there are no more rows than terms.
  arma::vec shift;
  Totals totals;

  [[nodiscard]] std::size_t target() const { return r.n_cols - 1; }
  [[nodiscard]] double mean(std::size_t column) const {
    return shift(column) + r(0, column) / r(0, 0);
  }
  /// √Σ v·(z − mean)²
  [[nodiscard]] double variation(std::size_t column) const;
  /// √Σ v·z², about 0
  [[nodiscard]] double size(std::size_t column) const;

  void make_constant(std::size_t column) { std::fill_n(r.colptr(column) + 1, r.n_rows - 1, 0.0); }
};

/// Requires a settled summary with rows. Throws Doubt.
Factor factorize(const Summary& summary);

}  // namespace basisfit
