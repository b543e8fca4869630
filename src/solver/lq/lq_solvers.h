#pragma once

#include <memory>

#include "solver/penalty.h"

namespace basisfit {

// Both require a nonzero column. `penalty` checks the solutions.

/// Finds a local minimum of ‖b − A·w‖² + λ·Σ|w|^q, for q < 1.
std::unique_ptr<Solver> make_concave_lq_solver(const Problem& problem, const Penalty& penalty,
                                               double q);

/// Minimizes the same for q > 1 or, in the `norm_form`, ‖b − A·w‖² + λ·(Σ|w|^q)^(1/q).
std::unique_ptr<Solver> make_convex_lq_solver(const Problem& problem, const Penalty& penalty,
                                              double q, bool norm_form);

}  // namespace basisfit
