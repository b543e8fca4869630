#pragma once

#include "fit/options.h"

namespace basisfit {

/// A convention's objective is (RSS + λ·lambda_factor·P(w / weight_unit)) / divisor.
/// The solvers know only what is in the brackets.
struct Conversion {
  double lambda_factor = 1;
  double weight_unit = 1;
  double divisor = 1;
};

/// For rows of total weight N, which are `share` of those that λ was stated for.
Conversion conversion_for(const Objective& objective, double n, double share, double target_sd);

}  // namespace basisfit
