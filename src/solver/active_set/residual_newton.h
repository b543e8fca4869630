#pragma once

#include <optional>

#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// The elastic net where nonzero terms far outnumber rows. Requires l2 > 0 for every term.
///
/// The residual determines the solution: xⱼ is aⱼᵀr, moved towards 0 by l1ⱼ, over l2ⱼ. Newton's
/// method on r + A·x(r) = b needs only the rows × rows matrix I + Σ aⱼaⱼᵀ/l2ⱼ over the nonzero
/// terms. It maximizes the dual objective, which is concave and piecewise quadratic.
class ResidualNewton {
 public:
  ResidualNewton(const UnitProblem& unit, arma::vec residual);

  /// Starts from the previous solution. Returns nothing if l2 is so small that it cannot converge.
  std::optional<Solution> minimize(const Shrinkage& shrinkage, bool with_hat_trace);

 private:
  /// The x of a term with this correlation.
  [[nodiscard]] double soft_threshold(const Shrinkage& shrinkage, arma::uword term,
                                      double correlation) const;
  /// Lets terms leave and enter, and returns whether any did.
  bool update_signs(const Shrinkage& shrinkage);
  void add_products(const Terms& terms, double factor);
  bool factor(const Shrinkage& shrinkage);
  [[nodiscard]] double line_search(const Shrinkage& shrinkage, const arma::vec& gap,
                                   const arma::vec& step, const arma::vec& changes) const;
  [[nodiscard]] Solution solution(bool with_hat_trace) const;

  const UnitProblem& unit_;
  arma::vec residual_;
  arma::vec correlations_;
  arma::vec x_;
  arma::vec signs_;
  /// Σ aⱼaⱼᵀ/l2ⱼ, times the least l2, so that it is the same at every λ. The lower triangle.
  arma::mat products_;
  arma::mat lower_;  ///< The Cholesky factor of Newton's matrix.
};

}  // namespace basisfit
