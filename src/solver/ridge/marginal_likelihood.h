#pragma once

#include <optional>

#include "solver/ridge/spectrum.h"

namespace basisfit {

/// For b = A·w + noise, with noise ~ N(0, σ²I) and w ~ N(0, τ²I): the likelihood of σ and τ with w
/// integrated out, which is also called the evidence.
struct MarginalLikelihood {
  double noise_sd = 0;        ///< σ
  double prior_scale = 0;     ///< τ
  double log_likelihood = 0;  ///< ln p(b | σ, τ)
  bool at_boundary = false;   ///< The maximum is a limit, as σ or τ tends to 0.
};

/// Maximizes the marginal likelihood over whichever of σ and τ is not given. The data have
/// `observations` dimensions, and a residual of norm `unexplained` in those that the problem leaves
/// out.
MarginalLikelihood maximize_marginal_likelihood(const Spectrum& spectrum, double observations,
                                                double unexplained, std::optional<double> noise_sd,
                                                std::optional<double> prior_scale);

}  // namespace basisfit
