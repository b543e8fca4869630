#pragma once

#include <cstddef>

#include "linalg/matrix.h"

namespace basisfit {

/// The reflection I − τ·u·uᵀ that takes a vector x to (`diagonal`, 0, …, 0).
class Householder {
 public:
  Householder(const double* x, std::size_t count);

  /// ±‖x‖.
  [[nodiscard]] double diagonal() const { return diagonal_; }
  /// Reflects as many numbers as x had.
  void apply(double* y) const;

 private:
  arma::vec u_;
  double diagonal_;
  double tau_ = 0;
};

}  // namespace basisfit
