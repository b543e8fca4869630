#pragma once

#include <optional>
#include <vector>
#include "linalg/matrix.h"

namespace basisfit {

/// Minimizes ½·dᵀH·d − gᵀd + Σ l1ⱼ·|wⱼ + dⱼ| for one H, again and again as w and g change a little.
/// It keeps Cholesky's factor of the nonzero terms' block from one time to the next.
class WarmLasso {
 public:
  WarmLasso() = default;
  explicit WarmLasso(arma::mat hessian)
      : hessian_(std::move(hessian)), factor_(arma::size(hessian_), arma::fill::none) {}

  [[nodiscard]] const arma::mat& hessian() const { return hessian_; }
  /// Returns w + d, or nothing if its nonzero terms nearly depend on each other.
  std::optional<arma::vec> minimize(arma::vec w, arma::vec g, const arma::vec& l1);

 private:
  bool add(arma::uword term);
  void remove(std::size_t place);

  arma::mat hessian_, factor_;
  std::vector<arma::uword> active_;
};

}  // namespace basisfit
