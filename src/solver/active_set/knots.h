#pragma once

#include "solver/penalty.h"

namespace basisfit {

/// The λ at which a term enters or leaves the lasso. Between them the weights are linear in λ.
/// `penalty` checks the solutions.
Knots lasso_knots(const Problem& problem, const Penalty& penalty);

}  // namespace basisfit
