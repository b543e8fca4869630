#pragma once

#include <functional>
#include <span>

#include "design/scan.h"
#include "model/model.h"

namespace basisfit {

/// Gives some values for each row of a block, in a column.
using RowValues = std::function<arma::mat(const DesignBlock&)>;

using TimedVisit = std::function<void(const arma::mat&, std::span<const double> times)>;

/// Shows those of the training rows, some at a time, in the order of their times or its reverse.
/// Without a time column that is the file's order. Rows in another order are held and sorted.
void in_time_order(const Dataset& dataset, const Basis& basis, const RowValues& values,
                   const TimedVisit& visit);

/// Of the weighted residuals r in that order. Rows that share a time count as one: Σ r / √rows.
struct ResidualSeries {
  double autocorrelation;  ///< Σ rᵢ·rᵢ₋₁ / Σ rᵢ²
  double times;
  /// Their mean square over that of the rows. It exceeds 1 if rows of one time move together.
  double excess;
};

ResidualSeries residual_series(const Dataset& dataset, const Model& model);

}  // namespace basisfit
