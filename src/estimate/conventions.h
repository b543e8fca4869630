#pragma once

#include "estimate/objective.h"
#include "solver/conventions.h"

namespace basisfit {

/// For rows of total weight N, which are `share` of those that λ was stated for.
inline Conversion conversion_for(const Objective& objective, double n, double share,
                                 double target_sd) {
  const TrainingSize size{n, share, target_sd > 0 ? target_sd : 1};
  return objective.penalty->conversion(objective.convention, size).value();
}

}  // namespace basisfit
