#pragma once

#include "linalg/matrix.h"

namespace basisfit {

// The means of one category's levels over the indicators of another are stored whole, but nearly
// all are 0. These products skip the zeros of such a matrix, and leave any other to BLAS.

bool is_mostly_zeros(const arma::mat& matrix);

/// Adds Σ cₖ·zₖ·zₖᵀ over the columns z to the upper triangle of `sums`. Empty weights are all 1.
void add_sparse_outer_products(const arma::mat& columns, const arma::vec& weights, arma::mat& sums);

/// That sum, in both triangles.
arma::mat weighted_outer_products(const arma::mat& columns, const arma::vec& weights);

/// left·right, where the right may be mostly zeros.
arma::mat times_mostly_zeros(const arma::mat& left, const arma::mat& right);

}  // namespace basisfit
