#pragma once

#include "solver/problem.h"

namespace basisfit {

/// Solves one problem at any λ. Results do not depend on the number of threads.
class Solver {
 public:
  virtual ~Solver() = default;

  /// The ends of the default grid, both positive. Either may be infinite if the data are huge.
  struct Range {
    double largest;
    double smallest;
  };
  /// With an L1 part or the norm form: from the least λ at which every penalized weight is exactly
  /// 0, down to `depth` of it. Otherwise from almost no degrees of freedom to almost all.
  [[nodiscard]] virtual Range range(double depth) = 0;

  /// Requires descending λ, positive and possibly infinite; 0 is allowed if the problem is
  /// `nonnegative` or has limits.
  /// Without `with_df`, the path's df may be left out where it takes time.
  [[nodiscard]] virtual Path solve(const arma::vec& lambdas, bool with_df) = 0;
};

/// From `largest` down to `depth` of it, as positive doubles. If `largest` is 0, any λ will do, and
/// it becomes 1.
Solver::Range positive_range(long double largest, long double depth);

}  // namespace basisfit
