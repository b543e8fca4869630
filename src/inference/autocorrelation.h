#pragma once

#include "dataset/dataset.h"
#include "model/model.h"

namespace basisfit {

/// Σ rᵢ·rᵢ₋₁ / Σ rᵢ² over the weighted residuals of the training rows: in the order of their times
/// or, without a time column, of the file. NaN if there are too many rows out of order to sort.
double residual_autocorrelation(const Dataset& dataset, const Model& model);

}  // namespace basisfit
