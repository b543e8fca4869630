#pragma once

#include <algorithm>
#include <cmath>

#include "solver/elastic_mix.h"
#include "solver/unit_problem.h"

namespace basisfit {

/// A penalty in the terms of a unit problem: minimize ½‖b − A·x‖² + Σ l1ⱼ|xⱼ| + ½ Σ l2ⱼ·xⱼ².
struct Shrinkage {
  /// Where l1 and l2 are cut off. Long before, a term has no effect on the fit.
  static constexpr long double kLargest = 1e60L;

  arma::vec l1;
  arma::vec l2;  ///< Empty if the penalty has no such part.

  [[nodiscard]] double ridge(arma::uword term) const { return l2.empty() ? 0 : l2[term]; }
};

/// The minimum for one `Shrinkage`.
struct Solution {
  Terms terms;       ///< Those that are not 0.
  arma::vec values;  ///< Their x.
  arma::vec residual;
  /// aⱼᵀr for each of `checked`.
  arma::vec correlations;
  double df = 0;
  /// All the terms but those that are 0 and proven to be safely below their l1.
  Terms checked = {};
};

/// λ may be infinite.
inline Shrinkage shrinkage_at(const UnitProblem& unit, ElasticMix mix, long double lambda) {
  lambda = std::min(lambda, 1e2000L);
  // Doubles are several times faster, and do where they cannot overflow.
  const bool is_moderate = lambda / unit.b_norm() < 1e100L && lambda / unit.b_norm() > 1e-100L;
  const auto per_term = [&](long double factor, bool squared) {
    arma::vec result = unit.inverse_norms();
    if (is_moderate && !squared) {
      result = arma::clamp(static_cast<double>(factor) * result, 0,
                           static_cast<double>(Shrinkage::kLargest));
    } else {
      for (double& value : result)
        value = std::min(factor * value * (squared ? value : 1), Shrinkage::kLargest);
    }
    for (const arma::uword term : unit.original().unpenalized) result[term] = 0;
    return result;
  };
  Shrinkage shrinkage{per_term(lambda * mix.l1 / (2 * unit.b_norm()), false),
                      mix.l2 > 0 ? per_term(lambda * mix.l2, true) : arma::vec()};
  if (mix.l2 > 0 && !unit.original().factor_scales.is_empty())
    shrinkage.l1 %= unit.original().factor_scales;
  return shrinkage;
}

}  // namespace basisfit
