#pragma once

#include <functional>
#include <memory>

#include "linalg/matrix.h"

namespace basisfit {

/// A matrix that never changes, so that its copies share it. It is either stored, or has a rule
/// that computes any column. On wide data each training set is such a rule over the one copy of the
/// rows.
class LazyMatrix {
 public:
  /// Writes, or changes, the column of this number. Any thread may call it.
  using Rule = std::function<void(arma::uword, double*)>;

  LazyMatrix() : LazyMatrix(arma::mat()) {}
  LazyMatrix(arma::mat stored);  // NOLINT(google-explicit-constructor)
  /// A small matrix is stored at once.
  LazyMatrix(arma::uword rows, arma::uword columns, Rule rule);

  arma::uword n_rows, n_cols;

  [[nodiscard]] bool empty() const { return n_rows == 0 || n_cols == 0; }
  [[nodiscard]] bool is_stored() const;
  /// Stores it, unless that has been done.
  [[nodiscard]] const arma::mat& whole() const;
  /// All of it, without storing it here.
  [[nodiscard]] arma::mat copy() const;
  [[nodiscard]] arma::vec col(arma::uword column) const;
  void copy_column(arma::uword column, double* out) const;
  /// The same with `edit` applied to each column.
  [[nodiscard]] LazyMatrix edited(Rule edit) const;

  /// Per column, its first element and the length of the rest. They are computed once.
  [[nodiscard]] const arma::vec& first_row() const;
  [[nodiscard]] const arma::vec& lengths_below_first_row() const;
  [[nodiscard]] arma::vec lengths() const {
    return arma::hypot(first_row(), lengths_below_first_row());
  }
  /// Gives it those two, where they are known already. It must not have been shared yet.
  void set_measures(arma::vec first_row, arma::vec lengths_below_first_row);

  /// M·X. Columns whose row of X is 0 are not computed.
  [[nodiscard]] arma::mat times(const arma::mat& x) const;
  /// Mᵀ·V.
  [[nodiscard]] arma::mat transposed_times(const arma::mat& v) const;

 private:
  struct Shared;
  [[nodiscard]] const Shared& measured() const;
  [[nodiscard]] arma::mat columns(const arma::uvec& chosen) const;

  std::shared_ptr<Shared> shared_;
};

}  // namespace basisfit
