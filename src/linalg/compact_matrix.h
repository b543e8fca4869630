#pragma once

#include <functional>
#include <memory>

#include "linalg/lazy_matrix.h"
#include "linalg/sparse_columns.h"

namespace basisfit {

/// Judged by a sample of its columns.
bool is_mostly_zeros(const arma::mat& matrix);

/// A matrix Z, whose columns are zₖ. If it is mostly zeros, as the means of one category's levels
/// over the indicators of another are, it neither stores nor multiplies those. Any other is left to
/// BLAS.
class CompactMatrix {
 public:
  CompactMatrix() = default;
  explicit CompactMatrix(arma::mat whole);
  explicit CompactMatrix(std::shared_ptr<const SparseColumns> columns);
  explicit CompactMatrix(SparseColumns columns)
      : CompactMatrix(std::make_shared<const SparseColumns>(std::move(columns))) {}

  [[nodiscard]] arma::uword height() const { return sparse_ ? sparse_->height() : dense_.n_rows; }
  [[nodiscard]] arma::uword size() const { return sparse_ ? sparse_->size() : dense_.n_cols; }
  [[nodiscard]] bool is_sparse() const { return sparse_ != nullptr; }

  /// With all its zeros. Moved out, it shares any memory that the given matrix shared.
  [[nodiscard]] arma::mat whole() const& { return sparse_ ? sparse_->whole(0, size()) : dense_; }
  [[nodiscard]] arma::mat whole() && { return sparse_ ? whole() : std::move(dense_); }
  /// Without any.
  [[nodiscard]] std::shared_ptr<const SparseColumns> sparse() const;
  [[nodiscard]] LazyMatrix transposed() const;

  /// Gets a few columns with all their zeros, and the number of the first.
  using Change = std::function<arma::mat(arma::mat, arma::uword)>;
  /// The columns, of this height, that `change` makes of them.
  [[nodiscard]] CompactMatrix changed(arma::uword height, const Change& change) const;
  [[nodiscard]] CompactMatrix rows(const arma::uvec& chosen) const;

  /// Adds c·zₖ to `sums`.
  void add_column(arma::uword k, double c, double* sums) const;
  /// Adds Σ cₖ·zₖ·zₖᵀ to the upper triangle of `sums`. What is below that may change too.
  void add_outer_products(const arma::vec& c, arma::mat& sums) const;
  /// Σ cₖ·zₖ
  [[nodiscard]] arma::vec times(const arma::vec& c) const;
  /// Each zₖᵀ·u
  [[nodiscard]] arma::vec transposed_times(const arma::vec& u) const;

  // These use as many of the first rows of Z as their matrix has columns.

  /// A·Z
  [[nodiscard]] arma::mat premultiplied(const arma::mat& a) const;
  /// A·Σ cₖ·zₖ·zₖᵀ
  [[nodiscard]] arma::mat premultiplied_outer_products(const arma::mat& a,
                                                       const arma::vec& c) const;
  /// Each zₖᵀ·A·zₖ
  [[nodiscard]] arma::vec quadratic_forms(const arma::mat& a) const;

 private:
  /// Those in the first `rows` of a column.
  [[nodiscard]] SparseColumns::Column entries(arma::uword column, arma::uword rows) const;

  arma::mat dense_;
  std::shared_ptr<const SparseColumns> sparse_;
};

}  // namespace basisfit
