#pragma once

#include "estimate/estimator.h"
#include "model/model.h"

namespace basisfit {

/// Sets the model's `term_means` and `parts`, from the fit at this λ that has `df` in all.
void record_parts(Model& model, Estimator& estimator, double lambda, double df);

}  // namespace basisfit
