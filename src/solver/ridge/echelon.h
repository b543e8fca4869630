#pragma once

#include "solver/unit_problem.h"

namespace basisfit {

/// A problem rotated so that its rows are independent.
struct Echelon {
  Problem problem;
  Terms pivots;          ///< These columns form a triangle, whose diagonal falls, or nearly.
  double remainder = 0;  ///< The norm of the part of b that was left out.
};

/// Householder QR that takes the largest remaining columns first, and sets what remains of a column
/// to 0 once that is rounding error for its own size. Otherwise the error of a large column could
/// pass for the content of a small one.
Echelon independent_rows(const UnitProblem& unit);

}  // namespace basisfit
