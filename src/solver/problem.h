#pragma once

#include <armadillo>

namespace basisfit {

/// minimize ‖b − A·w‖² + λ·P(w)
///
/// A has no more rows than columns, and may have none of either. Its columns may be zero, equal,
/// dependent, and of any size from 1e-200 to 1e200; so may b be.
struct Problem {
  arma::mat a;
  arma::vec b;
  bool triangular = false;  ///< A is square and upper triangular.

  // Both are empty unless the penalty is `nonnegative`: other free terms are eliminated beforehand.
  arma::uvec unpenalized;  ///< Terms that P leaves out.
  arma::uvec any_sign;     ///< Terms that may be negative all the same.
};

/// The solutions at several λ, one column or element each.
struct Path {
  arma::mat weights;
  arma::vec df;  ///< The trace of the linearized hat matrix; for the lasso, the nonzero weights.
  /// The largest violation of the optimality conditions of ½ the objective, each term's divided by
  /// the norms of its column and of b. Where the terms cancel so much that 1e-5·Σ‖aⱼ‖|wⱼ| exceeds
  /// ‖b‖, that takes its place.
  arma::vec optimality;
};

}  // namespace basisfit
