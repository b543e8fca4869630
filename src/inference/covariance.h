#pragma once

#include <optional>
#include <vector>

#include "estimate/least_squares.h"
#include "estimate/penalized.h"
#include "estimate/smoother.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

struct Inference {
  std::vector<double> std_errors;  ///< Of the printed weights; NaN where not defined.
  std::optional<Uncertainty> uncertainty;
  double rounding_error = 0;  ///< Of the standard errors and intervals, relative to them.
};

/// The covariance σ²·(ZᵀZ)⁻¹, where σ has `freedom` degrees of freedom, or is known.
Inference infer(const LeastSquares& fit, double sigma, std::optional<double> freedom);

/// The posterior covariance σ²·(ZᵀZ + λ·diag(scales)²)⁻¹, with a flat prior on the free terms.
Inference infer(Penalized& fit, double sigma, double lambda);

/// The posterior covariance at the estimated scales. A constrained fit has none.
Inference infer(const Smoother& fit, const Specification& spec);

/// The marginal likelihood of the objective's Gaussian prior, maximized over what that leaves open.
MarginalLikelihood estimate_prior(Penalized& fit, const Specification& spec);

/// (noise sd / prior scale)², within the range of a double.
double lambda_of(const MarginalLikelihood& prior);

}  // namespace basisfit
