#pragma once

#include "estimate/estimator.h"

namespace basisfit {

/// The relations for which the fit at this λ gives terms weight 0. Past the first few, one sum of
/// all the others stands for them.
std::vector<Dependence> dependences_of(Estimator& estimator, double lambda);

/// The first of the model's that some of these rows do not keep to, or null.
const Dependence* first_broken(const Model& model, const Summary& rows);

}  // namespace basisfit
