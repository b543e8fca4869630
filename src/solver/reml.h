#pragma once

#include <optional>
#include <vector>

#include "linalg/compact_matrix.h"

namespace basisfit {

/// The model y = Z·u + noise of variance σ², where each uⱼ has a flat prior, or a normal one of
/// precision Σₖ λₖ·dₖⱼ/σ². The λ are to maximize the marginal likelihood (REML).
struct MixedProblem {
  /// One λ, and its d for the terms from `first` on.
  struct Scale {
    arma::uword first;
    arma::vec precisions;
  };

  arma::mat products;  ///< [Z y]ᵀ[Z y], with columns of a size near 1. Flat terms are independent.
  std::vector<Scale> scales;
  double freedom = 0;           ///< The rows, less the terms with a flat prior.
  std::optional<double> noise;  ///< σ, if it is known.
  /// A random intercept, with one more λ: the mean of [Z y] and the weight of each of its levels.
  /// `products` are then those within the levels.
  CompactMatrix level_means;
  arma::vec level_weights;

  arma::vec start;  ///< The ln λ to search from, those of the levels last. Or empty.
};

struct MixedSolution {
  arma::vec weights;
  arma::mat root;           ///< Upper triangular. The posterior covariance is σ²·root·rootᵀ.
  arma::vec df;             ///< Each term's share of the trace of the hat matrix.
  arma::vec precisions;     ///< Of each term's prior, times σ².
  arma::mat products = {};  ///< ZᵀZ, once the levels are integrated out.
  double level_lambda = 0, level_df = 0;
  double squares = 0;  ///< The RSS plus the penalty.
  bool has_converged = false;
  arma::vec log_lambdas = {};  ///< As `MixedProblem::start`.
};

/// Stops when a step would gain less than `tolerance` in twice the log-likelihood. A scale that
/// tends to 0 or infinity stops where it makes no difference any more.
MixedSolution solve_mixed(const MixedProblem& problem, double tolerance);

}  // namespace basisfit
