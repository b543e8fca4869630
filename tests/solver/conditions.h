#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "solver/problem.h"
#include "solver/problems.h"

namespace basisfit::test {

/// `Path::optimality` from its definition, in plain loops that share nothing with the solvers.
inline double violation(const Problem& problem, const StatedPenalty& penalty, double lambda,
                        const arma::vec& w) {
  using Real = long double;
  if (!w.is_finite()) return HUGE_VAL;
  const arma::uword rows = problem.a.n_rows;
  if (problem.a.empty()) return arma::any(w) ? HUGE_VAL : 0;
  const auto dot = [&](const auto* left, const auto* right) {
    Real sum = 0;
    for (arma::uword i = 0; i < rows; ++i) sum += Real{left[i]} * right[i];
    return sum;
  };
  const auto column = [&](arma::uword j) { return problem.a.whole().colptr(j); };
  const auto norm = [&](const double* v) { return std::sqrt(dot(v, v)); };
  const bool lq = penalty.q > 0;
  const Real q = penalty.q;

  std::vector<Real> residual(problem.b.begin(), problem.b.end());
  Real contributions = 0;
  Real powers = 0;
  for (arma::uword j = 0; j < w.n_elem; ++j) {
    if (w[j] == 0) continue;
    for (arma::uword i = 0; i < rows; ++i) residual[i] -= Real{w[j]} * column(j)[i];
    contributions += std::abs(w[j]) * norm(column(j));
    if (penalty.norm) powers += std::pow(Real{std::abs(w[j])}, q);
  }
  const Real scale = std::max(norm(problem.b.memptr()), 1e-5L * contributions);
  if (scale == 0) return arma::any(w) ? HUGE_VAL : 0;

  // At w = 0 the norm form needs the dual norm of Aᵀb to be at most λ/2.
  if (penalty.norm && q > 1 && powers == 0) {
    std::vector<Real> correlations{0};
    for (arma::uword j = 0; j < w.n_elem; ++j) {
      correlations.push_back(std::abs(dot(column(j), residual.data())));
    }
    const Real largest = std::ranges::max(correlations);
    for (const Real correlation : correlations)
      powers += correlation > 0 ? std::pow(correlation / largest, q / (q - 1)) : 0;
    const Real excess = 1 - lambda / (2 * largest * std::pow(powers, 1 - 1 / q));
    Real worst = 0;
    for (arma::uword j = 0; j < w.n_elem; ++j) {
      if (correlations[j + 1] > 0)
        worst = std::max(worst, excess * correlations[j + 1] / norm(column(j)) / scale);
    }
    return worst;
  }

  const auto slope = [&](Real size) -> Real {
    if (!lq) return lambda * (penalty.l1 / 2 + penalty.l2 * size);
    const Real outer = penalty.norm && q > 1 ? std::pow(powers, 1 / q - 1) : q;
    return lambda * outer * std::pow(size, q - 1) / 2;
  };
  Real worst = 0;
  for (arma::uword j = 0; j < w.n_elem; ++j) {
    const bool penalized = !arma::any(problem.unpenalized == j);
    const bool one_sided = penalty.nonnegative && !arma::any(problem.any_sign == j);
    const Real size = norm(column(j));
    if ((one_sided && w[j] < 0) || (size == 0 && w[j] != 0)) return HUGE_VAL;
    if (size == 0) continue;
    const Real correlation = dot(column(j), residual.data());
    Real gap = one_sided ? correlation : std::abs(correlation);
    if (std::isnormal(w[j])) {
      gap = std::abs(correlation - (penalized ? std::copysign(slope(std::abs(w[j])), w[j]) : 0));
    } else if (penalized) {
      // The weight may have underflowed. Below q = 1, 0 is always a local minimum.
      gap -= lq && q < 1 ? HUGE_VALL : slope(std::numeric_limits<double>::min());
    }
    worst = std::max(worst, gap / size / scale);
  }
  return worst;
}

}  // namespace basisfit::test
