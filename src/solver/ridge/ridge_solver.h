#pragma once

#include <memory>

#include "solver/penalty.h"

namespace basisfit {

/// Minimizes ‖b − A·w‖² + λ‖w‖² for any number of λ from one decomposition of A.
/// Requires a nonzero column. `penalty` checks the solutions.
std::unique_ptr<Solver> make_ridge_solver(const Problem& problem, const Penalty& penalty);

}  // namespace basisfit
