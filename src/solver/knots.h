#pragma once

#include "solver/problem.h"

namespace basisfit {

struct Knots {
  arma::vec lambdas;  ///< Descending, and ending with 0.
  Path path;          ///< Each optimality also covers the point halfway from the knot before.
};

/// The λ at which a term enters or leaves the lasso. Between them the weights are linear in λ.
Knots lasso_knots(const Problem& problem, bool nonnegative);

}  // namespace basisfit
