#pragma once

#include <memory>

#include "solver/active_set/shrinkage.h"
#include "solver/penalty.h"

namespace basisfit {

/// Minimizes ‖b − A·w‖² + λ·(l1·Σ|w| + l2·Σw²), with or without w ≥ 0, by the active-set method; or
/// by Newton's method on the residual, once that is the smaller problem.
/// Requires a nonzero column. `penalty` checks the solutions.
std::unique_ptr<Solver> make_elastic_solver(const Problem& problem, const Penalty& penalty,
                                            ElasticMix mix);

}  // namespace basisfit
