#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "solver/penalty.h"
#include "solver/unit_problem.h"

namespace basisfit {

/// A weight below this may have underflowed, so it counts as anywhere between ± this.
inline constexpr double kLeastWeight = std::numeric_limits<double>::min();

/// What a unit problem's violations are divided by, given Σ|x|. Rounding x moves the residual by
/// 1e-16 of that sum, so where terms cancel heavily no doubles could pass against ‖b‖ alone.
inline long double violation_scale(long double contributions) {
  return std::max(1.0L, 1e-5L * contributions);
}

/// `Path::optimality` of each column of `weights`, computed afresh from A and b.
arma::vec optimality(const UnitProblem& unit, const Penalty& penalty, const arma::vec& lambdas,
                     const arma::mat& weights);

/// The same for one λ, where Aᵀr is known.
double optimality(const UnitProblem& unit, const Penalty& penalty,
                  const ProposedSolution& proposed);

// The rest is for penalties to build on.

/// The size of a penalty's derivative in the weight of a term, given that weight's size.
using Slope = std::function<long double(arma::uword, long double)>;

/// The optimality under a penalty whose derivative in wⱼ is ±`slope`(|wⱼ|). A nonzero weight needs
/// aⱼᵀr = λ/2·slope(|wⱼ|) with its own sign, and a weight of 0 needs |aⱼᵀr| ≤ λ/2·slope(0).
double separable_optimality(const UnitProblem& unit, const ProposedSolution& proposed,
                            const Slope& slope);

/// The same within the problem's limits. A weight at a limit may be pushed against it.
double bounded_optimality(const UnitProblem& unit, const ProposedSolution& proposed,
                          const Slope& slope);

/// |w|, with 0 for the terms that P leaves out.
arma::vec penalized_sizes(const Problem& problem, const arma::vec& weights);

}  // namespace basisfit
