#pragma once

#include <cstdint>
#include <vector>

#include "linalg/matrix.h"
#include "linalg/tile_products.h"

namespace basisfit {

/// The variables of a monomial, ascending, each as often as its power: {0, 0, 2} is x₀²·x₂.
using Monomial = std::vector<std::size_t>;

/// The cross products of a polynomial's columns repeat, as Σ x²·y² is Σ xy·xy. This sums each
/// distinct one, a *moment*, once. A cubic in ten variables has 8,008 for its 41,041 products.
class Moments {
 public:
  /// For the columns [1, monomials], where those are all up to some degree, in order of degree.
  explicit Moments(const std::vector<Monomial>& monomials);

  /// With the constant.
  [[nodiscard]] arma::uword columns() const { return columns_; }
  /// The work that it does, as a share of the work on all cross products.
  [[nodiscard]] double share_of_work() const;

  /// Adds MᵀM to the upper triangle of `sums`. M starts with the polynomial's columns. Its rows may
  /// be weighted, but those columns must not be shifted.
  void add_cross_products(const arma::mat& matrix, arma::mat& sums) const;

 private:
  arma::uword columns_;
  std::vector<Tile> tiles_;
  /// Per element of the upper triangle, its place among the tiles' products.
  std::vector<std::uint32_t> sources_;
};

}  // namespace basisfit
