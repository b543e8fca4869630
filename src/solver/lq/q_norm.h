#pragma once

#include <algorithm>
#include <cmath>

#include "solver/unit_problem.h"

namespace basisfit {

/// std::pow, in doubles where their range will do, which is ten times as fast.
inline long double wide_power(long double base, long double exponent) {
  const auto narrow = static_cast<double>(base);
  const double power = std::isnormal(narrow) ? std::pow(narrow, static_cast<double>(exponent)) : 0;
  return std::isnormal(power) ? power : std::pow(base, exponent);
}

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
inline long double vanishing_lambda(const UnitProblem& unit, double q) {
  const arma::vec correlations = unit.correlations(unit.b());
  return 2 * q_norm(unit.terms(), q / (q - 1.0L), [&](arma::uword j) {
           return unit.b_norm() * unit.norms()[j] * correlations[j];
         });
}

}  // namespace basisfit
