#pragma once

#include <optional>

#include "solver/unit_problem.h"

namespace basisfit {

/// Minimizes ‖c − B·u‖² + ‖u − centre‖², where B = A·diag(scales), with scales within 1e±100.
///
/// It factors the smaller of BᵀB + I and B·Bᵀ + I by Cholesky's method if
/// that is well conditioned, and otherwise [B; I] or [Bᵀ; I] by QR.
class WeightedRidge {
 public:
  WeightedRidge(const UnitProblem& unit, const arma::vec& scales);

  struct Fit {
    arma::vec u;
    arma::vec residual;
  };
  [[nodiscard]] Fit fit(const arma::vec& c, const arma::vec& centre) const;

  /// The residual for a centre of 0, if B is wide and well conditioned.
  [[nodiscard]] std::optional<arma::vec> quick_residual(const arma::vec& c) const;
  /// The trace of the hat matrix.
  [[nodiscard]] double df() const;

 private:
  bool factor_products();
  void factor_columns();
  [[nodiscard]] Fit fit_wide(const arma::vec& c) const;

  const UnitProblem& unit_;
  arma::vec scales_;
  bool wide_;
  arma::mat r_;
  arma::mat q_;        ///< Empty after Cholesky's method.
  arma::uvec pivots_;  ///< The order of R's columns.
};

}  // namespace basisfit
