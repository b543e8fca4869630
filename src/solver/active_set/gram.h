#pragma once

#include <span>

#include "solver/unit_problem.h"

namespace basisfit {

/// Inner products of a unit problem's columns, each computed once unless the problem knows them. A
/// triangular problem's are all computed together; otherwise only those of the terms that are asked
/// for.
class Gram {
 public:
  explicit Gram(const UnitProblem& unit);

  /// Makes the products of `terms` available, with each other and with all earlier ones.
  void include(std::span<const arma::uword> terms);

  /// aᵢᵀaⱼ for each i of `left` and j of `right`.
  [[nodiscard]] arma::mat block(std::span<const arma::uword> left,
                                std::span<const arma::uword> right) const;

 private:
  void include_triangle();

  const UnitProblem& unit_;
  Terms slots_;  ///< Each term's place in the matrices below.
  arma::uword count_ = 0;
  arma::mat columns_;
  arma::mat products_;
};

/// Enlarges `matrix`, keeping its elements. The new ones take no memory until they are written.
void enlarge(arma::mat& matrix, arma::uword rows, arma::uword columns);

}  // namespace basisfit
