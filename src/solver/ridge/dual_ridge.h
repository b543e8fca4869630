#pragma once

#include <optional>

#include "linalg/tridiagonal.h"
#include "solver/ridge/echelon.h"

namespace basisfit {

/// Ridge weights for many λ without singular vectors, which for columns of unlike sizes take twenty
/// times as long.
///
/// Pivoted QR turns the problem into ‖c − R·w‖² + λ‖w‖², so w = Rᵀ·(R·Rᵀ + λI)⁻¹·c. The pivoting
/// puts nearly all of A's ill conditioning into the sizes of R's rows. Unlike AᵀA, R·Rᵀ therefore
/// keeps its digits. That is a rule of thumb and no theorem, so each solution is tested by refining
/// it.
class DualRidge {
 public:
  /// Whether the problem is large enough to gain, and the squares of its columns fit in doubles.
  static bool suits(const UnitProblem& unit);

  explicit DualRidge(const UnitProblem& unit);

  /// A column for each λ. Nothing if any had fewer than 8 digits before it was refined.
  [[nodiscard]] std::optional<arma::mat> weights(const arma::vec& lambdas) const;
  /// Those of A, as accurate as the weights before refinement.
  [[nodiscard]] std::optional<arma::vec> singular_values() const;

 private:
  const UnitProblem& unit_;
  Problem reduced_;
  Tridiagonal products_;
};

}  // namespace basisfit
