#pragma once

#include "fit/losses/minimizer.h"

namespace basisfit {

/// For a loss that turns outliers down. Each round estimates the residuals' scale anew, and
/// minimizes a quadratic bound on the loss at that scale.
class RobustRounds : public Minimizer {
 public:
  /// They end when one moves the fit by less than `tolerance` scales.
  explicit RobustRounds(const LossProblem& problem, double tolerance = 1e-10)
      : Minimizer(problem), tolerance_(tolerance) {}

  Minimum at(double lambda) override;
  Fit fit(const Minimum& minimum) override;

  [[nodiscard]] const std::shared_ptr<const Reweighting>& weights() const { return weights_; }

 private:
  std::optional<Model> unweighted_model(double lambda) const;
  void review(const Reweighting::Sums& sums) const;

  double tolerance_;
  std::shared_ptr<const Reweighting> weights_;
  double first_scale_ = 0;
  bool has_settled_ = false, is_exact_ = false;
};

}  // namespace basisfit
