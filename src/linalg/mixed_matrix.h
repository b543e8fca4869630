#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "linalg/sparse_columns.h"

namespace basisfit {

class Moments;

/// A matrix of some *dense* columns, which are stored whole, and some *local* ones, of which each
/// row uses only a few. A category of 1,000 levels takes one number per row, and a spline four.
struct MixedMatrix {
  MixedMatrix() = default;
  explicit MixedMatrix(arma::mat all) : width(all.n_cols), dense(std::move(all)) {}

  arma::uword width = 0;
  arma::mat dense;
  arma::uvec dense_columns;  ///< Where each column of `dense` belongs; empty if there is no other.
  /// Per row, its values in the local columns, and which columns those are, ascending.
  arma::mat local;
  arma::Mat<std::uint32_t> local_columns;
  /// May be set if the dense columns start with those of a polynomial. It only saves time.
  std::shared_ptr<const Moments> moments;

  [[nodiscard]] arma::uword rows() const { return dense.n_rows; }
  [[nodiscard]] bool is_dense() const { return dense.n_cols == width; }
  [[nodiscard]] arma::uword column_of(arma::uword k) const {
    return is_dense() ? k : dense_columns[k];
  }

  /// With all its zeros.
  [[nodiscard]] arma::mat full() const;
  /// The same with a column per row.
  [[nodiscard]] arma::mat transposed() const;
  /// The same without zeros.
  [[nodiscard]] SparseColumns sparse_rows() const;
  /// M·w, summed so that a row gets the same bits whatever rows come with it.
  [[nodiscard]] arma::vec times(const double* weights) const;
  /// The same for a few columns, ascending, each with its weight.
  [[nodiscard]] arma::vec sum_of_columns(
      std::span<const std::pair<arma::uword, double>> weights) const;
  /// L·Mᵀ.
  [[nodiscard]] arma::mat transposed_product(const arma::mat& left) const;
};

/// One below the other. There must be at least one, and those that have local columns must have the
/// same.
MixedMatrix stacked(std::span<const std::shared_ptr<const MixedMatrix>> pieces);

}  // namespace basisfit
