#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fit/estimator.h"
#include "fit/results.h"
#include "fit/study.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

/// One candidate basis, fitted to all training rows.
class Trial {
 public:
  /// The arguments must outlive it. Throws Doubt.
  Trial(const Study& study, const Candidate& candidate, const Objective& objective);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  [[nodiscard]] Estimator& estimator() { return estimator_; }
  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] const std::vector<Summary>& folds() const { return candidate_.folds; }

  /// Those of the search; else the prior's, the knots, or the default grid.
  [[nodiscard]] std::vector<double> lambdas(const Search& search);

  /// Gives the steps their weights and the statistics of their fits. With `reported`, they are
  /// for the user's eyes, and get warnings.
  void complete(Track& track, bool reported);

  /// The model at a step's λ, with the step's scores.
  [[nodiscard]] Fit fit(Step step);

 private:
  [[nodiscard]] double prior_lambda();
  [[nodiscard]] std::vector<double> default_grid();
  void refine_if_due(bool may_reread);
  [[nodiscard]] std::vector<Estimate> solve(std::span<Step> steps, bool may_reread);

  const Study& study_;
  const Candidate& candidate_;
  Design design_;
  Estimator estimator_;
  std::optional<MarginalLikelihood> evidence_;
  std::vector<Estimate> knots_;
  bool refined_ = false;
};

std::vector<double> lambdas_of(std::span<const Step> steps);

}  // namespace basisfit
