#pragma once

#include <span>
#include <vector>
#include "linalg/matrix.h"

namespace basisfit {

bool is_mostly_zeros(const arma::mat& matrix);

/// Products with a matrix Z, whose columns are zₖ. The means of one category's levels over the
/// indicators of another are stored whole, but nearly all are 0. The products skip the zeros of
/// such a matrix, and leave any other to BLAS.
class MostlyZeros {
 public:
  /// The matrix must outlive it.
  explicit MostlyZeros(const arma::mat& matrix);

  /// Adds Σ cₖ·zₖ·zₖᵀ to the upper triangle of `sums`. What is below that may change too.
  void add_outer_products(const arma::vec& c, arma::mat& sums) const;
  /// Σ cₖ·zₖ
  [[nodiscard]] arma::vec times(const arma::vec& c) const;

  // These use as many of the first rows of Z as their matrix has columns.

  /// A·Z
  [[nodiscard]] arma::mat premultiplied(const arma::mat& a) const;
  /// A·Σ cₖ·zₖ·zₖᵀ
  [[nodiscard]] arma::mat premultiplied_outer_products(const arma::mat& a,
                                                       const arma::vec& c) const;
  /// Each zₖᵀ·A·zₖ
  [[nodiscard]] arma::vec quadratic_forms(const arma::mat& a) const;

  struct Entry {
    arma::uword row;
    double value;
  };

 private:
  [[nodiscard]] bool is_dense() const { return starts_.empty(); }
  /// Those that are not 0, in the first `rows` of a column.
  [[nodiscard]] std::span<const Entry> entries(arma::uword column, arma::uword rows) const;

  const arma::mat& matrix_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_;  ///< Of each column's entries, and their end.
};

}  // namespace basisfit
