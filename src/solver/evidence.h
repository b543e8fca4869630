#pragma once

#include <optional>

#include "solver/spectrum.h"

namespace basisfit {

/// b = A·w + noise, with noise ~ N(0, σ²I) and w ~ N(0, τ²I).
struct Evidence {
  double noise_sd = 0;       ///< σ
  double prior_scale = 0;    ///< τ
  double log_evidence = 0;   ///< ln p(b | σ, τ)
  bool at_boundary = false;  ///< The maximum is a limit, as σ or τ tends to 0.
};

/// Maximizes the evidence over whichever of σ and τ is not given. The data have `observations`
/// dimensions, and a residual of norm `unexplained` in those that the problem leaves out.
Evidence maximize_evidence(const Spectrum& spectrum, double observations, double unexplained,
                           std::optional<double> noise_sd, std::optional<double> prior_scale);

}  // namespace basisfit
