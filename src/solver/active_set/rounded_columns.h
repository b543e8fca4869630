#pragma once

#include <cstdint>
#include <vector>

#include "solver/active_set/rounded_products.h"
#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// A unit problem's columns rounded to 16 bits. A pass over them is several times quicker than one
/// over A, and proves that nearly all terms stay at 0.
class RoundedColumns {
 public:
  explicit RoundedColumns(const UnitProblem& unit);

  /// AᵀR, exact wherever it may reach in size the l1 that goes with its column of R. Elsewhere both
  /// it and the exact value are below that l1.
  [[nodiscard]] arma::mat correlations(const arma::mat& residuals,
                                       const std::vector<Shrinkage>& shrinkages) const;
  /// The same for one residual and only these terms.
  [[nodiscard]] arma::vec correlations(const arma::vec& residual, const Shrinkage& shrinkage,
                                       const Terms& terms) const;

 private:
  const UnitProblem& unit_;
  RoundedProducts loops_ = rounded_products();
  arma::Mat<std::int16_t> columns_;
};

}  // namespace basisfit
