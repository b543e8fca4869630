#pragma once

#include <optional>
#include <vector>

#include "estimate/estimator.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

struct Inference {
  std::vector<double> std_errors;  ///< Of the printed weights; NaN where not defined.
  std::optional<Uncertainty> uncertainty;
  double rounding_error = 0;  ///< Of the standard errors and intervals, relative to them.
};

/// The covariance σ²·bread, where the bread is the inverse Hessian of half the objective:
/// (ZᵀZ + the priors' precision + λ·diag(scales)²)⁻¹. That is the classical covariance, or the
/// posterior's. σ has `freedom` degrees of freedom, or counts as known. Requires a linear fit.
Inference infer(Estimator& estimator, double lambda, double sigma, std::optional<double> freedom);

/// The marginal likelihood of the objective's Gaussian prior, maximized over what that leaves open.
MarginalLikelihood estimate_prior(Penalized& fit, const Specification& spec);

/// (noise sd / prior scale)², within the range of a double.
double lambda_of(const MarginalLikelihood& prior);

/// A matrix as an `Uncertainty` stores it. With `trim_zeros`, columns leave out trailing zeros.
std::vector<std::vector<double>> columns_of(const arma::mat& matrix, bool trim_zeros);

}  // namespace basisfit
