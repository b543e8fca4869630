#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// trace(H⁻¹·(H − diag(ridges))), given L in the lower triangle.
double hat_trace_of(arma::mat lower, const arma::vec& ridges);

}  // namespace basisfit
