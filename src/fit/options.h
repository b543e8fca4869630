#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "solver/penalty.h"

namespace basisfit {

/// What λ means. docs/models.md has the objectives.
enum class Convention { sum, mean, sklearn, glmnet };

/// Gaussian if the penalty is ridge, Laplace if it is the lasso. What is absent is estimated.
struct Prior {
  std::optional<double> noise_sd;
  std::optional<double> scale;
};

/// What is minimized, but for the value of λ.
struct Objective {
  Penalty penalty;
  Intercept intercept = Intercept::free;
  std::optional<bool> standardize;
  std::vector<std::string> unpenalized;  ///< Lists of terms or inputs, as typed.
  Convention convention = Convention::sum;
  std::optional<Prior> prior;

  [[nodiscard]] bool is_penalized() const { return penalty.kind != PenaltyKind::none; }
  [[nodiscard]] bool standardizes() const {
    return standardize.value_or(convention == Convention::glmnet);
  }
  [[nodiscard]] bool has_gaussian_prior() const {
    return prior && penalty.kind == PenaltyKind::ridge;
  }
};

enum class Criterion { cv, cv1se, loo, aic, bic };

/// Which λ are tried, and how they are compared.
struct Search {
  std::vector<double> lambdas;  ///< Empty for the default grid.
  bool knots = false;           ///< The lasso's breakpoints in place of a grid.
  bool cross_validate = false;
  std::optional<Criterion> criterion;
};

}  // namespace basisfit
