#pragma once

#include <cstdint>
#include <vector>

#include "solver/active_set/rounded_products.h"
#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// A unit problem's columns rounded to 8 or 16 bits. A pass over them is several times quicker than
/// one over A, and proves that nearly all terms stay at 0.
class RoundedColumns {
 public:
  RoundedColumns(const UnitProblem& unit, Precision precision);

  [[nodiscard]] Precision precision() const { return precision_; }
  /// Rounds the columns anew.
  void set_precision(Precision precision);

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
  [[nodiscard]] arma::uword column_bytes() const {
    return count_ * static_cast<arma::uword>(precision_);
  }
  [[nodiscard]] const unsigned char* column(arma::uword term) const {
    return bytes_.memptr() + term * column_bytes();
  }

  const UnitProblem& unit_;
  arma::uword count_;  ///< Of the integers in a column.
  Precision precision_{};
  RoundedProducts loops_{};
  arma::Col<unsigned char> bytes_;
  std::vector<RoundedProducts::Rounding> roundings_;
};

}  // namespace basisfit
