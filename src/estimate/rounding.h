#pragma once

#include "estimate/least_squares.h"
#include "estimate/penalized.h"

namespace basisfit {

// A solver is exact for the factor that it is given, so its optimality cannot show what rounding
// did to that factor. These functions measure it: unless the problem is plainly well conditioned,
// they solve it again with noise in the factor, and see how far the results move.

/// Results that may be off by more than this, relative to their size, get a warning.
constexpr double kMostRoundingError = 2e-7;

/// The rows that a fit was made on, and those that it is scored on.
struct FittedRows {
  const Specification& spec;
  const Factor& working;
  TestRows held_out;
  Outputs outputs;
};

/// Sets `rounding_error` and `held_out_error`.
void measure_rounding(const LeastSquares& fit, const FittedRows& rows, Estimate& estimate);
void measure_rounding(const Penalized& fit, const FittedRows& rows,
                      const std::vector<double>& lambdas, std::vector<Estimate>& estimates);

/// The relative error of variances that are computed from these columns of a covariance's root.
double variance_error(const Factor& factor, const arma::mat& root);

}  // namespace basisfit
