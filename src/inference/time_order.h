#pragma once

#include <functional>
#include <span>

#include "design/scan.h"
#include "model/model.h"

namespace basisfit {

/// Gives some values for each row of a block, in a column.
using RowValues = std::function<arma::mat(const DesignBlock&)>;

/// Shows those of the training rows, some at a time, in the order of their times or its reverse.
/// Without a time column that is the file's order. Rows in another order are held and sorted.
void in_time_order(
    const Dataset& dataset, const Basis& basis, const RowValues& values,
    const std::function<void(const arma::mat&, std::span<const double> times)>& visit);

/// Of the weighted residuals r in that order.
struct ResidualSeries {
  double autocorrelation;  ///< Σ rᵢ·rᵢ₋₁ / Σ rᵢ²
  double ties;             ///< How many rows share their time with the one before.
};

ResidualSeries residual_series(const Dataset& dataset, const Model& model);

}  // namespace basisfit
