#include "fit/conventions.h"

namespace basisfit {

Conversion conversion_for(const Objective& objective, double n, double share, double target_sd) {
  const PenaltyKind kind = objective.penalty.kind;
  const Convention convention = objective.convention;
  if (convention == Convention::mean) return {n, 1, n};
  if (convention == Convention::sum ||
      (convention == Convention::sklearn && kind == PenaltyKind::ridge)) {
    return {share, 1, 1};
  }
  // RSS/2N + λ·[α·Σ|w| + (1 − α)·Σw²/c], and the brackets are c·P(w/c).
  const double c = convention == Convention::glmnet && target_sd > 0 ? 2 * target_sd : 2;
  if (kind == PenaltyKind::lasso) return {2 * n, 1, 2 * n};
  if (kind == PenaltyKind::ridge) return {2 * n / c, 1, 2 * n};
  return {2 * n * c, c, 2 * n};
}

}  // namespace basisfit
