#pragma once

#include "solver/active_set/shrinkage.h"
#include "solver/penalty.h"

namespace basisfit {

/// For least squares, ridge, the lasso and the elastic net with limits on the weights.
std::unique_ptr<Solver> make_bounded_solver(const Problem& problem, const Penalty& penalty,
                                            ElasticMix mix);

}  // namespace basisfit
