#pragma once

#include "solver/problem.h"

namespace basisfit {

/// P = l1·Σ|w| + l2·Σw².
struct ElasticMix {
  double l1 = 0;
  double l2 = 0;

  [[nodiscard]] bool is_ridge() const { return l1 == 0 && l2 > 0; }
  /// A factor f has scaled the column by √f for the L2 part, and the L1 part needs √f once more.
  [[nodiscard]] double l1_of(const Problem& problem, arma::uword term) const {
    return l2 > 0 && !problem.factor_scales.is_empty() ? l1 * problem.factor_scales[term] : l1;
  }
};

}  // namespace basisfit
