#pragma once

#include <optional>
#include <vector>

#include <functional>
#include "linalg/lazy_matrix.h"
#include "linalg/matrix.h"

namespace basisfit {

/// Neighbouring columns of A that are one part of the model, such as the splines of one input.
struct TermBlock {
  arma::uword first = 0;
  arma::uword count = 0;
  /// A penalty on whole parts takes ‖metric·w‖, which has the pseudo-inverse `inverse`. Both are
  /// empty if it takes ‖w‖.
  std::optional<arma::mat> metric = {}, inverse = {};
};

/// minimize ‖b − A·w‖² + λ·P(w)
///
/// A has no more rows than columns, and may have none of either. Its columns may be zero, equal,
/// dependent, and of any size from 1e-200 to 1e200; so may b be.
struct Problem {
  LazyMatrix a;
  arma::vec b;
  arma::vec norms;          ///< Of A's columns, if they are known without a pass over it.
  bool triangular = false;  ///< A is square and upper triangular.
  /// aᵢᵀaⱼ/(‖aᵢ‖·‖aⱼ‖), if that can be looked up. It is 0 for a zero column.
  std::function<double(arma::uword, arma::uword)> cosine;

  /// The parts, in order and covering every column. Empty unless the penalty acts on parts.
  std::vector<TermBlock> blocks;

  bool nonnegative = false;  ///< Subject to w ≥ 0.
  arma::vec lower, upper;    ///< Empty, or a limit for each weight, which may be infinite.
  // Both are empty without those constraints: other free terms are eliminated beforehand.
  arma::uvec unpenalized;  ///< Terms that P leaves out.
  arma::uvec any_sign;     ///< Terms that may be negative although the problem is `nonnegative`.
  /// Empty, or what each column has been divided by for its penalty factor.
  arma::vec factor_scales;
};

/// The weights that are nearest to 0 within the limits, which it must have.
inline arma::vec nearest_to_zero(const Problem& problem) {
  return arma::min(arma::max(problem.lower, arma::zeros(problem.lower.n_elem)), problem.upper);
}

/// The solutions at several λ, one column or element each.
struct Path {
  arma::mat weights;
  arma::vec df;  ///< The trace of the linearized hat matrix; for the lasso, the nonzero weights.
  /// The largest violation of the optimality conditions of ½ the objective, each term's divided by
  /// the norms of its column and of b. Where the terms cancel so much that 1e-5·Σ‖aⱼ‖|wⱼ| exceeds
  /// ‖b‖, that takes its place.
  arma::vec optimality;
};

/// A path of zeros.
inline Path blank_path(arma::uword terms, arma::uword lambdas) {
  return {arma::zeros(terms, lambdas), arma::zeros(lambdas), arma::zeros(lambdas)};
}

/// A piecewise linear path, at the λ where it bends.
struct Knots {
  arma::vec lambdas;  ///< Descending, and ending with 0.
  Path path;          ///< Each optimality also covers the point halfway from the knot before.
};

}  // namespace basisfit
