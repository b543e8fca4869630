#pragma once

#include <optional>
#include <vector>

#include "estimate/least_squares.h"
#include "estimate/penalized.h"

namespace basisfit {

/// Fits one design to one set of rows, at any λ. Throws Doubt.
class Estimator {
 public:
  Estimator(const Specification& design, const Summary& summary, ScalingRule rule = {});

  [[nodiscard]] const Specification& design() const { return design_; }
  /// Of the working terms.
  [[nodiscard]] const Factor& factor() const { return *factor_; }
  [[nodiscard]] bool is_least_squares(double lambda) const {
    return lambda == 0 && !design_.objective.nonnegative;
  }

  /// One estimate per λ, in the order given, and scored on the rows of `held_out`.
  [[nodiscard]] std::vector<Estimate> solve(const std::vector<double>& lambdas, Depth depth,
                                            const Summary* held_out = nullptr);

  // Each is set up when it is first asked for.
  LeastSquares& least_squares();
  Penalized& penalized();

 private:
  const Specification& design_;
  ScalingRule rule_;
  std::shared_ptr<const Factor> factor_;
  std::optional<LeastSquares> least_squares_;
  std::optional<Penalized> penalized_;
};

}  // namespace basisfit
