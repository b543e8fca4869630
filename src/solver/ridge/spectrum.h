#pragma once

#include "solver/problem.h"

namespace basisfit {

/// A = U·diag(s)·Vᵀ, without the directions that are only rounding error.
struct Spectrum {
  arma::vec s;           ///< Positive and descending.
  arma::mat v;           ///< Terms × rank.
  arma::vec projection;  ///< Uᵀb.
  double remainder = 0;  ///< ‖b − U·Uᵀb‖.
};

/// Accurate also where the columns of A differ widely in size.
Spectrum decompose(const Problem& problem);

}  // namespace basisfit
