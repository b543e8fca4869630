#include "solver/penalties/elastic_family.h"

#include "solver/active_set/elastic_solver.h"
#include "solver/bounded/bounded_solver.h"
#include "solver/optimality.h"
#include "solver/ridge/ridge_solver.h"

namespace basisfit {

long double ElasticFamily::value(const Problem& problem, const arma::vec& weights) const {
  long double sum = 0;
  const arma::vec sizes = penalized_sizes(problem, weights);
  for (arma::uword term = 0; term < sizes.n_elem; ++term) {
    const long double size = sizes[term];
    if (size > 0) sum += (mix_.l1_of(problem, term) + mix_.l2 * size) * size;
  }
  return sum;
}

double ElasticFamily::optimality(const UnitProblem& unit, const ProposedSolution& proposed) const {
  const Problem& problem = unit.original();
  const auto slope = [&](arma::uword term, long double size) {
    return mix_.l1_of(problem, term) + 2 * mix_.l2 * size;
  };
  if (!problem.lower.is_empty()) return bounded_optimality(unit, proposed, slope);
  return separable_optimality(unit, proposed, slope);
}

std::unique_ptr<Solver> ElasticFamily::make_solver(const Problem& problem) const {
  if (!problem.lower.is_empty()) return make_bounded_solver(problem, *this, mix_);
  if (mix_.is_ridge() && !problem.nonnegative) return make_ridge_solver(problem, *this);
  return make_elastic_solver(problem, *this, mix_);
}

}  // namespace basisfit
