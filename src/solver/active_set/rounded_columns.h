#pragma once

#include <cstdint>
#include <vector>

#include "solver/active_set/rounded_products.h"
#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// A unit problem's columns rounded to 8 bits. A pass over them is several times quicker than one
/// over A, and proves that nearly all terms stay at 0.
class RoundedColumns {
 public:
  explicit RoundedColumns(const UnitProblem& unit);

  /// Per term, what one pass shows.
  struct Screening {
    /// Its correlation with some residual may reach in size the l1 that goes with that residual.
    std::vector<char> is_near;
    arma::vec last;  ///< Roughly, its correlation with the last residual.
  };
  [[nodiscard]] Screening screen(const arma::mat& residuals,
                                 const std::vector<Shrinkage>& shrinkages) const;

  /// aⱼᵀr for these terms, exact wherever it may reach l1 in size. Elsewhere both it and the exact
  /// value are below l1.
  [[nodiscard]] arma::vec correlations(const arma::vec& residual, const Shrinkage& shrinkage,
                                       const Terms& terms) const;

 private:
  const UnitProblem& unit_;
  RoundedProducts loops_ = rounded_products();
  arma::uword stride_;
  arma::Col<unsigned char> bytes_;
  std::vector<RoundedProducts::Rounding> roundings_;

  [[nodiscard]] const std::int8_t* column(arma::uword term) const {
    return reinterpret_cast<const std::int8_t*>(bytes_.memptr()) + term * stride_;
  }
};

}  // namespace basisfit
