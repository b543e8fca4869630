#pragma once

#include "model/predict/predictors.h"
#include "support/random.h"

namespace basisfit {

/// The columns draw1, draw2…: predictions with weights drawn from the normal distribution that the
/// model's errors describe. Each has the same weights in all rows, and so is a curve. The model
/// must outlive them.
RowStatistics draws_of(const Model& model, std::size_t count, Random& random);

}  // namespace basisfit
