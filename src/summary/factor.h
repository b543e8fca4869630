#pragma once

#include <optional>

#include "summary/crossed_levels.h"
#include "summary/summary.h"

namespace basisfit {

/// Variation below this share of what it was computed from is rounding error.
constexpr double kNoVariation = 1e-13;

/// Just enough to keep the rounded cross products of dependent terms positive definite.
constexpr double kRidgeOfRounding = 1e-12;

/// A small matrix R with RᵀR = ZᵀZ, for the rows Z = √v·([1, Φ, y] − shift).
///
/// Its first column is (√N, 0, …, 0). So its first row is √N·(means − shift), and the rest is
/// the variation about the means, which is exactly 0 in a constant column.
struct Factor {
  LazyMatrix r;
  bool is_triangular;  ///< It is, unless there are no more rows than terms.
  arma::vec shift;
  Totals totals;
  /// Per column, the length of what it was computed from before anything cancelled: for the rows
  /// of variation, and for the first row. Its rounding error is about ε times that.
  arma::vec magnitude, mean_magnitude;
  /// If a category is demeaned, the variation in `r` is that within its levels. These are their
  /// means of the working terms, and rows whose cross products are the variation between them.
  std::shared_ptr<const LevelMeans> levels = {};
  std::optional<LazyMatrix> between = {};
  /// If it is crossed with others, `levels` has the effects of all in place of means.
  std::shared_ptr<const LevelLinks> links = {};

  std::uint64_t prior_rows =
      0;  ///< It holds so many rows that stand for priors, and are not in `totals`.

  [[nodiscard]] std::uint64_t rows() const { return totals.rows + prior_rows; }

  /// How many of the levels are independent of each other.
  [[nodiscard]] std::size_t level_rank() const {
    return levels->levels().size() - (links ? links->redundant : 0);
  }
  [[nodiscard]] std::size_t target() const { return r.n_cols - 1; }
  /// √N
  [[nodiscard]] double root_weight() const { return r.first_row()[0]; }
  [[nodiscard]] double mean(std::size_t column) const {
    return shift(column) + r.first_row()[column] / root_weight();
  }
  /// √Σ v·(z − mean)²
  [[nodiscard]] double variation(std::size_t column) const;
  /// The same, with the variation between levels.
  [[nodiscard]] double spread(std::size_t column) const;
  /// √Σ v·z², about 0
  [[nodiscard]] double size(std::size_t column) const;

  /// Makes a column exactly constant, or 0, where it differs from that by rounding error alone.
  void clear_noise();
};

/// Requires a finished summary with rows and one target. Returns nothing if it holds cross products
/// and those do not keep 9 digits of these rows, which must then be summarized again by QR.
/// With priors the terms may depend on each other, so only the residual's digits are checked.
std::optional<Factor> factorize(const Summary& summary, bool has_priors = false);

}  // namespace basisfit
