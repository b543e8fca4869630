#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// Overwrites the lower triangle of H with L, where L·Lᵀ = H. Returns how many leading rows it
/// completed, which is all of them if H is positive definite.
arma::uword cholesky(arma::mat& matrix);

/// trace(H⁻¹·(H − diag(ridges))), given L in the lower triangle.
double hat_trace_of(arma::mat lower, const arma::vec& ridges);

}  // namespace basisfit
