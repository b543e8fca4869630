#include "solver/penalties/elastic_family.h"

#include "solver/active_set/elastic_solver.h"
#include "solver/optimality.h"
#include "solver/ridge/ridge_solver.h"

namespace basisfit {

long double ElasticFamily::value(const Problem& problem, const arma::vec& weights) const {
  long double sum = 0;
  for (const long double size : penalized_sizes(problem, weights)) {
    sum += (mix_.l1 + mix_.l2 * size) * size;
  }
  return sum;
}

double ElasticFamily::optimality(const UnitProblem& unit, const ProposedSolution& proposed) const {
  return separable_optimality(unit, proposed,
                              [&](long double size) { return mix_.l1 + 2 * mix_.l2 * size; });
}

std::unique_ptr<Solver> ElasticFamily::make_solver(const Problem& problem) const {
  if (mix_.is_ridge() && !problem.nonnegative) return make_ridge_solver(problem, *this);
  return make_elastic_solver(problem, *this, mix_);
}

}  // namespace basisfit
