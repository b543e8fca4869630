#pragma once

#include <optional>

#include "linalg/matrix.h"

namespace basisfit {

/// A positive definite H as Q·T·Qᵀ, with T tridiagonal. That costs a third of its eigenvectors, and
/// serves as well for solving with H + λI. If the sizes of H's rows differ, the largest must be
/// first.
class Tridiagonal {
 public:
  explicit Tridiagonal(arma::mat h);

  /// Solves (H + λₖI)·x = column k of `rhs`, for each k. Where rounding has made that indefinite,
  /// x is NaN.
  [[nodiscard]] arma::mat solve_shifted(const arma::vec& lambdas, arma::mat rhs) const;
  /// Descending. Nothing if rounding has made T indefinite.
  [[nodiscard]] std::optional<arma::vec> eigenvalues() const;

 private:
  /// Multiplies by Q ("N") or Qᵀ ("T").
  void rotate(const char* operation, arma::mat& columns) const;

  arma::mat reflections_;
  arma::vec scales_;  ///< LAPACK's τ.
  arma::vec diagonal_;
  arma::vec subdiagonal_;
};

}  // namespace basisfit
