#pragma once

#include "linalg/mixed_matrix.h"

namespace basisfit {

/// Adds MᵀM to the upper triangle of `sums`, without multiplying most of M's zeros.
void add_cross_products(const MixedMatrix& matrix, arma::mat& sums);

}  // namespace basisfit
