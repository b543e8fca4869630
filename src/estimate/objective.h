#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/row_rules.h"
#include "model/model.h"
#include "solver/conventions.h"
#include "solver/penalties/list.h"

namespace basisfit {

/// Gaussian if the penalty is ridge, Laplace if it is the lasso. What is absent is estimated.
struct Prior {
  std::optional<double> noise_sd;
  std::optional<double> scale;
};

/// Something that is said of some terms. `terms` is a term, an input, a part or a pattern, as
/// typed.
struct PenaltyFactor {
  std::string terms;
  double factor;
};
struct Bounds {
  std::string terms;
  double lower, upper;
  bool is_one_term = false;  ///< Of that very name, which an input may have too.
};

/// What is minimized, but for the value of λ.
struct Objective {
  PenaltyPtr penalty = make_penalty("ols");
  bool nonnegative = false;  ///< No weight but the intercept is below 0.
  Intercept intercept = Intercept::free;
  std::optional<bool> standardize;
  std::vector<std::string> unpenalized;  ///< Lists of terms or inputs, as typed.
  Convention convention = Convention::sum;
  std::optional<Prior> prior;
  std::vector<PenaltyFactor> factors = {};
  std::vector<Bounds> bounds = {};
  bool is_relaxed = false;   ///< The terms that the penalty keeps get their least-squares weights.
  bool is_of_split = false;  ///< Its rows may lack a term that it names, such as a late level.
  Unseen unseen = Unseen::average;  ///< How a held-out row is scored whose level they lack.

  bool has_unit_dispersion = false;        ///< The rows are a family's, and their noise is its own.
  std::vector<std::string> infinite = {};  ///< Terms whose rows were set aside, with a warning.

  [[nodiscard]] bool is_constrained() const { return nonnegative || !bounds.empty(); }

  [[nodiscard]] bool is_penalized() const { return !penalty->is_zero(); }
  /// By a penalty or by bounds.
  [[nodiscard]] bool restrains_weights() const { return is_penalized() || is_constrained(); }
  [[nodiscard]] bool standardizes() const {
    return standardize.value_or(convention == Convention::glmnet);
  }
  /// For rows of total weight N, which are `share` of those that λ was stated for.
  [[nodiscard]] Conversion conversion(double n, double share, double target_sd) const {
    return penalty->conversion(convention, {n, share, target_sd > 0 ? target_sd : 1}).value();
  }
  /// Whether the weights come with standard errors, and predictions with intervals.
  [[nodiscard]] bool has_inference() const { return has_gaussian_prior() || !restrains_weights(); }
  [[nodiscard]] bool has_gaussian_prior() const {
    return prior && penalty->prior_family() == PriorFamily::gaussian;
  }
};

}  // namespace basisfit
