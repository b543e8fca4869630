#pragma once

#include "fit/basis_fit.h"
#include "fit/losses/minimizer.h"
#include "fit/losses/path_follower.h"
#include "inference/loss_sums.h"

namespace basisfit {

/// One candidate basis under a loss that is not the squared one. Its own estimator, that of the
/// plain rows, gives the penalty its scales. A `Minimizer` finds the weights.
class LossFit : public BasisFit {
 public:
  using BasisFit::BasisFit;

  std::optional<std::vector<PathPoint>> points_at(const std::vector<double>& lambdas) override;
  Fit fit(PathPoint point) override;
  BareFit bare() override;
  Estimator& estimator() override { return minimizer_->estimator(); }

  /// Requires that `path` has been asked for.
  [[nodiscard]] const LossProblem& problem() const { return *problem_; }

 private:
  /// One λ of a path, with its scores.
  struct Solved {
    Statistics statistics;
    Estimate estimate;
    LossSums training = {}, test = {};
  };

  void prepare() override;
  std::vector<double> lambdas() override;
  std::optional<SplitScores> score_splits(const std::vector<double>& lambdas) override;
  /// Solves from the largest λ down, and visits each with its place in the list and its model.
  void solve(const std::vector<double>& lambdas,
             const std::function<void(std::size_t, Solved&, Model&)>& visit);
  void add_scores(Fit& fit, Wide penalty);
  Wide null_deviance(const Dataset& rows, const TargetSums& targets) const;
  [[nodiscard]] double divisor() const;

  Scaling scaling_;
  TargetSums targets_;  ///< Of the rows that are being scored.
  std::optional<LossProblem> problem_;
  std::unique_ptr<Minimizer> minimizer_;
  std::optional<PathFollower> of_folds_;
  double least_solved_ = HUGE_VAL;
};

}  // namespace basisfit
