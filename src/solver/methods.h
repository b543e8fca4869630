#pragma once

#include <memory>

#include "solver/solver.h"

namespace basisfit {

// The solvers that `make_solver` chooses from, one file each. They require a nonzero column.
std::unique_ptr<Solver> make_ridge(const Problem& problem);
/// Also the elastic net, and every penalty with `nonnegative`.
std::unique_ptr<Solver> make_lasso(const Problem& problem, const Penalty& penalty);
std::unique_ptr<Solver> make_convex_lq(const Problem& problem, const Penalty& penalty);
std::unique_ptr<Solver> make_concave_lq(const Problem& problem, const Penalty& penalty);

/// The ends of a grid as positive doubles. If `largest` is 0, any λ will do, and it becomes 1.
Solver::Range positive_range(long double largest, long double depth);

/// A path of zeros.
inline Path blank_path(arma::uword terms, arma::uword lambdas) {
  return {arma::zeros(terms, lambdas), arma::zeros(lambdas), arma::zeros(lambdas)};
}

}  // namespace basisfit
