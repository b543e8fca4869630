#pragma once

#include <functional>

#include "basis/margins.h"
#include "estimate/estimator.h"
#include "model/model.h"

namespace basisfit {

/// Sets the model's `term_means` and `parts`, from the fit at this λ that has `df` in all.
void record_parts(Model& model, Estimator& estimator, double lambda, double df);

/// Sets `parts` of a model that has its `term_means`, from each term's df and the standard
/// deviation of any sum of terms.
void record_importances(Model& model, const arma::vec& df_by_term,
                        const std::function<double(const TermSum&)>& sd_of);

}  // namespace basisfit
