#include "solver/optimality.h"

#include <algorithm>
#include <cmath>

namespace basisfit {

arma::vec optimality(const UnitProblem& unit, const Penalty& penalty, const arma::vec& lambdas,
                     const arma::mat& weights) {
  const arma::mat correlations = unit.correlations(unit.residuals(weights));
  arma::vec result(lambdas.n_elem);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    result[k] = optimality(unit, penalty, {lambdas[k], weights.col(k), correlations.col(k)});
  }
  return result;
}

double optimality(const UnitProblem& unit, const Penalty& penalty,
                  const ProposedSolution& proposed) {
  const auto is_finite = [&](arma::uword term) { return std::isfinite(proposed.weights[term]); };
  const bool has_finite_weights = proposed.terms != nullptr
                                      ? std::ranges::all_of(*proposed.terms, is_finite)
                                      : proposed.weights.is_finite();
  if (!has_finite_weights || !proposed.correlations.is_finite()) return HUGE_VAL;
  return penalty.optimality(unit, proposed);
}

double separable_optimality(const UnitProblem& unit, const ProposedSolution& proposed,
                            const Slope& slope) {
  const long double strength = proposed.lambda / (2 * unit.b_norm());
  const arma::vec& factors = unit.original().factor_scales;
  const long double least_bound =
      strength * slope(factors.is_empty() ? 0 : factors.index_min(), kLeastWeight);
  // Most weights of 0 pass against this, without the slower long doubles.
  const double rough_bound = std::min(least_bound, 1e300L);
  double worst = 0;
  long double contributions = 0;
  for (arma::uword i = 0; i < proposed.correlations.n_elem; ++i) {
    const arma::uword term = proposed.terms != nullptr ? (*proposed.terms)[i] : i;
    const double weight = proposed.weights[term];
    const double size = std::abs(weight);
    const double correlation = proposed.correlations[i];
    const double inverse_norm = unit.inverse_norms()[term];
    const bool penalized = unit.penalized(term);
    if (size >= kLeastWeight) {
      const double needed = penalized ? strength * inverse_norm * slope(term, size) : 0;
      worst = std::max(worst, std::abs(correlation - std::copysign(needed, weight)));
      contributions += size / unit.weight_unit(term);
    } else if (!penalized || std::abs(correlation) > rough_bound * inverse_norm) {
      const long double bound = penalized ? strength * slope(term, kLeastWeight) * inverse_norm : 0;
      worst = std::max<long double>(worst, unit.descent_rate(term, correlation) - bound);
    }
  }
  return (worst + proposed.uncertainty) / violation_scale(contributions);
}

double bounded_optimality(const UnitProblem& unit, const ProposedSolution& proposed,
                          const Slope& slope) {
  const Problem& problem = unit.original();
  const long double strength =
      std::min<long double>(proposed.lambda, 1e2000L) / (2 * unit.b_norm());
  long double worst = 0, contributions = 0;
  for (arma::uword term = 0; term < unit.terms(); ++term) {
    const double weight = proposed.weights[term];
    if (weight < problem.lower[term] || weight > problem.upper[term]) return HUGE_VAL;
    if (unit.norms()[term] == 0) continue;
    const long double own =
        unit.penalized(term) ? strength * unit.inverse_norms()[term] * slope(term, std::abs(weight))
                             : 0;
    // How fast the objective falls as the weight rises, and as it falls.
    if (weight < problem.upper[term])
      worst = std::max(worst, proposed.correlations[term] - (weight >= 0 ? own : -own));
    if (weight > problem.lower[term])
      worst = std::max(worst, (weight > 0 ? own : -own) - proposed.correlations[term]);
    contributions += std::abs(weight) / unit.weight_unit(term);
  }
  return static_cast<double>(worst / violation_scale(contributions));
}

arma::vec penalized_sizes(const Problem& problem, const arma::vec& weights) {
  arma::vec sizes = arma::abs(weights);
  for (const arma::uword term : problem.unpenalized) sizes[term] = 0;
  return sizes;
}

}  // namespace basisfit
