#pragma once

namespace basisfit {

/// What λ means. docs/models.md has the objectives.
enum class Convention { sum, mean, sklearn, glmnet };

/// A convention's objective is (RSS + λ·lambda_factor·P(w / weight_unit)) / divisor.
/// The solvers know only what is in the brackets.
struct Conversion {
  double lambda_factor = 1;
  double weight_unit = 1;
  double divisor = 1;
};

/// What the conventions need to know of the rows that are fitted.
struct TrainingSize {
  double weight = 1;     ///< N, their total weight.
  double share = 1;      ///< Their share of the rows that λ was stated for: 0.9 in ten folds.
  double target_sd = 1;  ///< Above 0. glmnet divides the target by it.
};

}  // namespace basisfit
