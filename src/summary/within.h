#pragma once

#include "basis/basis.h"
#include "dataset/dataset.h"
#include "summary/summary.h"

namespace basisfit {

/// The training rows, split into their means by the levels of one category, and what is left.
///
/// Least squares with a weight for each level has the same other weights as least squares on what
/// is left. So memory grows with the levels, and not with their square.
struct WithinLevels {
  /// Of the rows less their level's mean, plus the mean of all. It counts a row less for each level
  /// but one.
  Summary within;
  Totals totals = {};
  arma::vec level_weights = {};
  arma::mat level_offsets =
      {};              ///< A column per level: its mean of [1, terms, target] less that of all.
  Schema schema = {};  ///< With the extents and means of the rows.
  std::uint64_t rows_dropped = 0;

  /// Σ v·(cᵀ·offset + level_effects)² over the rows, which is the variation between levels.
  [[nodiscard]] Wide between(const arma::vec& combination, const arma::vec& level_effects) const;
};

/// One pass. The basis must not have the category's own indicators.
WithinLevels summarize_within(const Dataset& dataset, const Basis& basis, std::size_t category,
                              Factorization factorization);

}  // namespace basisfit
