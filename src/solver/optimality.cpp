#include "solver/optimality.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/shrinkage.h"
#include "solver/solver.h"

namespace basisfit {
namespace {

/// A weight below this may have underflowed, so it counts as anywhere between ± this.
constexpr double kLeastWeight = std::numeric_limits<double>::min();

bool is_norm_form(const Penalty& penalty) {
  return penalty.kind == PenaltyKind::lq && penalty.norm;
}

/// The derivative of a term's share of P at |w| = `size`; for the norm form, of the power form.
long double penalty_slope(const Penalty& penalty, long double size) {
  if (penalty.kind != PenaltyKind::lq) return l1_share(penalty) + 2 * l2_share(penalty) * size;
  if (penalty.q < 1 && size <= kLeastWeight) return HUGE_VALL;
  return penalty.q * std::pow(size, penalty.q - 1.0L);
}

}  // namespace

long double penalty_value(const Problem& problem, const Penalty& penalty,
                          const arma::vec& weights) {
  arma::vec sizes = arma::abs(weights);
  for (const arma::uword term : problem.unpenalized) sizes[term] = 0;
  if (is_norm_form(penalty)) {
    return q_norm(sizes.n_elem, penalty.q, [&](arma::uword j) -> long double { return sizes[j]; });
  }
  long double sum = 0;
  for (const long double size : sizes) {
    sum += penalty.kind == PenaltyKind::lq ? std::pow(size, static_cast<long double>(penalty.q))
                                           : (l1_share(penalty) + l2_share(penalty) * size) * size;
  }
  return sum;
}

long double vanishing_lambda(const UnitProblem& unit, double q) {
  const arma::vec correlations = unit.correlations(unit.b());
  return 2 * q_norm(unit.terms(), q / (q - 1.0L), [&](arma::uword j) {
           return unit.b_norm() * unit.norms()[j] * correlations[j];
         });
}

double optimality(const UnitProblem& unit, const Penalty& penalty, double lambda,
                  const arma::vec& weights, const arma::vec& correlations, double uncertainty) {
  if (!weights.is_finite() || !correlations.is_finite()) return HUGE_VAL;
  long double strength = lambda / (2 * unit.b_norm());
  if (is_norm_form(penalty)) {
    const long double norm = penalty_value(unit.original(), penalty, weights);
    if (norm == 0) {
      const long double vanishing = vanishing_lambda(unit, penalty.q);
      return lambda >= vanishing ? 0 : (1 - lambda / vanishing) * arma::abs(correlations).max();
    }
    strength *= std::pow(norm, 1.0L - penalty.q) / penalty.q;
  }
  const long double bound_at_zero = strength * penalty_slope(penalty, kLeastWeight);
  const double rough_bound = std::min(bound_at_zero, 1e300L);
  double worst = 0;
  long double contributions = 0;
  for (arma::uword term = 0; term < unit.terms(); ++term) {
    const double size = std::abs(weights[term]);
    const double pull = correlations[term];
    const double inverse_norm = unit.inverse_norms()[term];
    const bool penalized = unit.penalized(term);
    if (size >= kLeastWeight) {
      const double slope = penalized ? strength * inverse_norm * penalty_slope(penalty, size) : 0;
      worst = std::max(worst, std::abs(pull - std::copysign(slope, weights[term])));
      contributions += size / unit.weight_unit(term);
    } else if (!penalized || std::abs(pull) > rough_bound * inverse_norm) {
      const long double bound = penalized ? bound_at_zero * inverse_norm : 0;
      worst = std::max<long double>(worst, outward(unit, penalty.nonnegative, term, pull) - bound);
    }
  }
  return (worst + uncertainty) / violation_scale(contributions);
}

arma::vec optimality(const UnitProblem& unit, const Penalty& penalty, const arma::vec& lambdas,
                     const arma::mat& weights) {
  const arma::mat correlations = unit.correlations(unit.residuals(weights));
  arma::vec result(lambdas.n_elem);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    result[k] = optimality(unit, penalty, lambdas[k], weights.col(k), correlations.col(k), 0);
  }
  return result;
}

}  // namespace basisfit
