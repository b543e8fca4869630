#pragma once

#include <algorithm>
#include <cmath>

#include "solver/penalty.h"
#include "solver/unit_problem.h"

namespace basisfit {

/// What a unit problem's violations are divided by, given Σ|x|. Rounding x moves the residual by
/// 1e-16 of that sum, so where terms cancel heavily no doubles could pass against ‖b‖ alone.
inline long double violation_scale(long double contributions) {
  return std::max(1.0L, 1e-5L * contributions);
}

/// `Path::optimality` of each column of `weights`, computed afresh from A and b.
arma::vec optimality(const UnitProblem& unit, const Penalty& penalty, const arma::vec& lambdas,
                     const arma::mat& weights);

/// The same for one λ, where the unit problem's Aᵀr is known to within `uncertainty`.
double optimality(const UnitProblem& unit, const Penalty& penalty, double lambda,
                  const arma::vec& weights, const arma::vec& correlations, double uncertainty);

/// (Σ|vⱼ|^q)^(1/q), for q of any size.
template <class Element>
long double q_norm(arma::uword count, long double q, const Element& element) {
  long double largest = 0;
  for (arma::uword j = 0; j < count; ++j) largest = std::max(largest, std::abs(element(j)));
  if (largest == 0) return 0;
  long double sum = 0;
  for (arma::uword j = 0; j < count; ++j) sum += std::pow(std::abs(element(j)) / largest, q);
  return largest * std::pow(sum, 1 / q);
}

/// The least λ at which the norm form gives w = 0: twice the dual norm of Aᵀb.
long double vanishing_lambda(const UnitProblem& unit, double q);

}  // namespace basisfit
