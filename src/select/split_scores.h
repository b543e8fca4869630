#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "estimate/estimator.h"

namespace basisfit {

/// A fit that is only a step towards another: that of a split, or of one round of a loss.
struct BareFit {
  struct AtLambda {
    Wide squares;  ///< Σ v·(y − ŷ)² over its test rows
    float optimality, relative_error;
    /// The most that any weights could still take off the training error, scaled to as many rows as
    /// `squares` has. Infinite if that was not worked out.
    Wide removable = HUGE_VAL;
  };

  std::vector<AtLambda> by_lambda;
  double test_weight = 0;
  std::vector<std::string> dropped = {};  ///< The terms that its rows leave undetermined.
  std::shared_ptr<Model> model = {};  ///< At the first λ, if it is asked for. It can only predict.
  std::vector<Wide> losses =
      {};          ///< Σ v·loss over its test rows at each λ, unless that is the squared one.
  Wide noise = 0;  ///< What `squares` would be for a perfect model, if that was worked out.

  void keep_model(Model fitted);
};

/// `visit` sees the estimate at each λ, with its place in the list.
BareFit fit_bare(Estimator& estimator, TestRows test, const std::vector<double>& lambdas,
                 bool with_model,
                 const std::function<void(std::size_t, const Estimate&)>& visit = {});

/// At one λ, over the test rows of all splits.
struct HeldOutScore {
  Wide squares = 0;
  Wide mse = 0;
  std::optional<Wide> loss;  ///< The mean, if the fits have `losses`.
  Wide se = 0;  ///< √(Σ Nₖ·(mseₖ − mse)² / N / (K − 1)), or the like of the loss
  double optimality = 0;    ///< The worst of the splits'.
  Wide rounding_error = 0;  ///< Of `squares`.
};

/// The fits of all splits, be they folds or the windows of a backtest.
struct SplitScores {
  std::vector<BareFit> fits;
  std::set<std::string> dropped = {};  ///< Of all the fits together.
  bool lack_levels = false;            ///< Some have been scored on a level that their rows lack.

  void add(std::size_t split, BareFit fit);

  /// For each λ.
  [[nodiscard]] std::vector<HeldOutScore> pooled() const;

  /// Warns of dropped terms and lost digits. `what` names the score, and `when` the splits.
  void review(const Specification& spec, const std::vector<double>& lambdas,
              std::span<const HeldOutScore> scores, const std::string& what,
              const std::string& when) const;
};

}  // namespace basisfit
