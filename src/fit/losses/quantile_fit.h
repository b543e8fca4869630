#pragma once

#include "fit/losses/minimizer.h"
#include "fit/losses/quantile_rows.h"

namespace basisfit {

/// For a quantile, whose loss has a corner and no curvature: a linear programme, or with ridge a
/// quadratic one. Least squares only tells its columns, and the directions of its errors.
class QuantileFit : public Minimizer {
 public:
  using Minimizer::Minimizer;

  Minimum at(double lambda) override;
  Fit fit(const Minimum& minimum) override;
  std::vector<double> default_grid() override;

 private:
  /// The terms that get a weight, the free ones first. Ridge and the lasso have them all.
  void choose_terms(double lambda);
  QuantileSolution solve_with_penalty(QuantileProblem problem, double lambda);

  std::optional<double> terms_lambda_;
  arma::uvec terms_;
  arma::uvec penalized_;  ///< The places of the last few terms in the reduction.
  arma::mat columns_;
  std::optional<QuantileRows> held_;
};

}  // namespace basisfit
