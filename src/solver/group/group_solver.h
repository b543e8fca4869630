#pragma once

#include "solver/penalty.h"

namespace basisfit {

/// The problem's blocks, or one for each column if it has none.
std::vector<TermBlock> blocks_or_columns(const Problem& problem);

/// Minimizes ‖b − A·w‖² + λ·Σ √k·‖metric·w‖ over the blocks, of k columns each.
std::unique_ptr<Solver> make_group_solver(const Problem& problem, const Penalty& penalty);

}  // namespace basisfit
