#pragma once

#include <algorithm>
#include <cmath>

#include "solver/unit_problem.h"

namespace basisfit {

/// P = l1·Σ|w| + l2·Σw².
struct ElasticMix {
  double l1 = 0;
  double l2 = 0;

  [[nodiscard]] bool is_ridge() const { return l1 == 0 && l2 > 0; }
};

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
  arma::vec correlations;  ///< Aᵀr. Those that are safely below their l1 may be estimates.
  double df = 0;
};

/// λ may be infinite.
inline Shrinkage shrinkage_at(const UnitProblem& unit, ElasticMix mix, long double lambda) {
  lambda = std::min(lambda, 1e2000L);
  const auto per_term = [&](long double factor, bool squared) {
    arma::vec result(unit.terms(), arma::fill::none);
    for (arma::uword term = 0; term < unit.terms(); ++term) {
      const long double inverse = unit.inverse_norms()[term];
      result[term] = std::min(factor * inverse * (squared ? inverse : 1), Shrinkage::kLargest);
    }
    for (const arma::uword term : unit.original().unpenalized) result[term] = 0;
    return result;
  };
  return {per_term(lambda * mix.l1 / (2 * unit.b_norm()), false),
          mix.l2 > 0 ? per_term(lambda * mix.l2, true) : arma::vec()};
}

}  // namespace basisfit
