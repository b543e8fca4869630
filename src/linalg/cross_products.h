#pragma once

#include "linalg/mixed_matrix.h"

namespace basisfit {

/// Adds MᵀM to the upper triangle of `sums`, without multiplying most of M's zeros.
/// The lower triangle then means nothing.
void add_cross_products(const MixedMatrix& matrix, arma::mat& sums);

/// The same for a dense M that is given as Mᵀ.
void add_outer_products(const arma::mat& transposed, arma::mat& sums);

/// The inner products of a matrix's first `count` columns with the `last` of those.
arma::mat products_with_last(const arma::mat& matrix, arma::uword count, arma::uword last);

}  // namespace basisfit
