#pragma once

#include <optional>

#include "solver/ridge/spectrum.h"
#include "solver/unit_problem.h"

namespace basisfit {

/// A spectrum whose V may be left as the product Aᵀ·(U/s), which on wide data is dear to form.
struct Svd {
  Spectrum spectrum;
  arma::mat u_over_s;  ///< Empty if V is there.

  /// V·C.
  [[nodiscard]] arma::mat v_times(const Problem& problem, const arma::mat& c) const {
    return u_over_s.empty() ? arma::mat(spectrum.v * c) : problem.a.transposed_times(u_over_s * c);
  }
};

/// From A·Aᵀ = U·diag(s²)·Uᵀ, if A is large and that keeps enough digits.
std::optional<Svd> svd_by_eigenvalues(const UnitProblem& unit);

/// By the quickest of three methods that is accurate for the problem.
Svd singular_values(const UnitProblem& unit);

}  // namespace basisfit
