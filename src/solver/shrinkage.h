#pragma once

#include <algorithm>
#include <cmath>

#include "solver/penalty.h"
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
  arma::vec correlations;  ///< Aᵀr. Those that are safely below their l1 may be estimates.
  double df = 0;
};

/// Requires a penalty other than lq. λ may be infinite.
inline Shrinkage shrinkage_at(const UnitProblem& unit, const Penalty& penalty, long double lambda) {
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
  return {per_term(lambda * l1_share(penalty) / (2 * unit.b_norm()), false),
          l2_share(penalty) > 0 ? per_term(lambda * l2_share(penalty), true) : arma::vec()};
}

/// How hard a term at 0 is drawn in a direction that it may take, given its correlation aⱼᵀr.
inline double outward(const UnitProblem& unit, bool nonnegative, arma::uword term,
                      double correlation) {
  return nonnegative && !unit.any_sign(term) ? correlation : std::abs(correlation);
}

}  // namespace basisfit
