#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// A·P = Q·R by Householder reflections, taking the largest remaining column first.
class PivotedQr {
 public:
  explicit PivotedQr(arma::mat a);

  /// The column of A that each column of R stands for.
  [[nodiscard]] const arma::uvec& order() const { return order_; }
  [[nodiscard]] double diagonal(arma::uword k) const { return packed_.at(k, k); }

  /// The square R, and as many columns of Q. They require no more columns than rows.
  [[nodiscard]] arma::mat r() const { return arma::trimatu(packed_.head_rows(packed_.n_cols)); }
  [[nodiscard]] arma::mat q() const;

  /// Applies the first `count` reflections of Qᵀ to the part of `matrix` that starts at the element
  /// (`corner`, `corner`), which must have as many rows as A.
  void apply_transposed(arma::uword count, arma::mat& matrix, arma::uword corner) const;

 private:
  arma::mat packed_;  ///< R, with the reflections below it.
  arma::vec scales_;  ///< LAPACK's τ.
  arma::uvec order_;
};

}  // namespace basisfit
