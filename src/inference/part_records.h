#pragma once

#include "estimate/estimator.h"
#include "model/model.h"

namespace basisfit {

/// Sets the model's `term_means` and `parts`, from the estimate at this λ. `plain` has the rows
/// with their own weights.
void record_parts(Model& model, Estimator& estimator, const Estimate& estimate, double lambda,
                  const Factor& plain);

}  // namespace basisfit
