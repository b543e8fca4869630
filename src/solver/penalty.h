#pragma once

namespace basisfit {

enum class PenaltyKind { none, ridge, lasso, elastic_net, lq };

/// P(w): 0, Σw², Σ|w|, αΣ|w| + (1−α)Σw², or Σ|w|^q.
struct Penalty {
  PenaltyKind kind = PenaltyKind::none;
  double l1_ratio = 0.5;     ///< α, from 0 to 1.
  double q = 1;              ///< Above 0, at most 10.
  bool norm = false;         ///< (Σ|w|^q)^(1/q), for q ≥ 1.
  bool nonnegative = false;  ///< w ≥ 0; not with lq.
};

/// The factor of Σ|w| in P, for every kind but lq.
inline double l1_share(const Penalty& penalty) {
  if (penalty.kind == PenaltyKind::elastic_net) return penalty.l1_ratio;
  return penalty.kind == PenaltyKind::lasso ? 1 : 0;
}

/// The factor of Σw² in P, for every kind but lq.
inline double l2_share(const Penalty& penalty) {
  return penalty.kind == PenaltyKind::none ? 0 : 1 - l1_share(penalty);
}

}  // namespace basisfit
