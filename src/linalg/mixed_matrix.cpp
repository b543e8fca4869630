#include "linalg/mixed_matrix.h"

#include <algorithm>

#include "linalg/add_scaled.h"
#include "linalg/tile_products.h"
#include "support/parallel.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

BASISFIT_VECTORIZED void add_local_products(const MixedMatrix& matrix, const arma::mat& left,
                                            arma::mat& product) {
  for (arma::uword i = 0; i < matrix.rows(); ++i) {
    for (arma::uword k = 0; k < matrix.local.n_cols; ++k)
      add_scaled(product.colptr(i), matrix.local.at(i, k),
                 left.colptr(matrix.local_columns.at(i, k)), left.n_rows);
  }
}

/// Copies a few columns at a time, so that thin pieces of a wide matrix stay in the cache.
template <class Matrix>
Matrix stacked_member(std::span<const std::shared_ptr<const MixedMatrix>> pieces,
                      Matrix MixedMatrix::*member) {
  constexpr arma::uword kTile = 64;
  arma::uword rows = 0;
  for (const auto& piece : pieces) rows += ((*piece).*member).n_rows;
  Matrix all(rows, ((*pieces.front()).*member).n_cols, arma::fill::none);
  const auto stack_columns = [&](arma::uword first, arma::uword end) {
    arma::uword row = 0;
    for (const auto& piece : pieces) {
      const Matrix& own = (*piece).*member;
      for (arma::uword j = first; j < end; ++j) {
        for (arma::uword i = 0; i < own.n_rows; ++i) all.at(row + i, j) = own.at(i, j);
      }
      row += own.n_rows;
    }
  };
  in_stretches(all.n_cols, rows, [&](arma::uword first, arma::uword end) {
    for (; first < end; first += kTile) stack_columns(first, std::min(end, first + kTile));
  });
  return all;
}

}  // namespace

arma::mat MixedMatrix::full() const {
  if (is_dense()) return dense;
  arma::mat all(rows(), width, arma::fill::zeros);
  all.cols(dense_columns) = dense;
  for (arma::uword k = 0; k < local.n_cols; ++k) {
    for (arma::uword i = 0; i < rows(); ++i) all.at(i, local_columns.at(i, k)) = local.at(i, k);
  }
  return all;
}

arma::mat MixedMatrix::transposed() const {
  arma::mat all(width, rows(), arma::fill::zeros);
  for (arma::uword k = 0; k < dense.n_cols; ++k) {
    const arma::uword column = column_of(k);
    for (arma::uword i = 0; i < rows(); ++i) all.at(column, i) = dense.at(i, k);
  }
  for (arma::uword k = 0; k < local.n_cols; ++k) {
    for (arma::uword i = 0; i < rows(); ++i) all.at(local_columns.at(i, k), i) = local.at(i, k);
  }
  return all;
}

SparseColumns MixedMatrix::sparse_rows() const {
  SparseColumns all(width);
  for (arma::uword i = 0; i < rows(); ++i) {
    for (arma::uword j = 0, k = 0; j < dense.n_cols || k < local.n_cols;) {
      if (k == local.n_cols || (j < dense.n_cols && column_of(j) < local_columns.at(i, k))) {
        all.add(column_of(j), dense.at(i, j));
        ++j;
      } else {
        all.add(local_columns.at(i, k), local.at(i, k));
        ++k;
      }
    }
    all.end_column();
  }
  return all;
}

arma::vec MixedMatrix::times(const double* weights) const {
  arma::vec sums(rows(), arma::fill::zeros);
  for (arma::uword k = 0; k < dense.n_cols; ++k) {
    add_scaled(sums.memptr(), weights[column_of(k)], dense.colptr(k), rows());
  }
  for (arma::uword k = 0; k < local.n_cols; ++k) {
    for (arma::uword i = 0; i < rows(); ++i) {
      sums[i] += weights[local_columns.at(i, k)] * local.at(i, k);
    }
  }
  return sums;
}

arma::vec MixedMatrix::sum_of_columns(
    std::span<const std::pair<arma::uword, double>> weights) const {
  arma::vec sums(rows(), arma::fill::zeros);
  bool has_local = false;
  for (const auto& [column, weight] : weights) {
    const arma::uword k =
        is_dense() ? column
                   : std::ranges::lower_bound(dense_columns, column) - dense_columns.begin();
    const bool is_stored = k < dense.n_cols && column_of(k) == column;
    if (is_stored) add_scaled(sums.memptr(), weight, dense.colptr(k), rows());
    has_local = has_local || !is_stored;
  }
  for (arma::uword k = 0; has_local && k < local.n_elem; ++k) {
    const auto found = std::ranges::lower_bound(weights, local_columns[k], {},
                                                &std::pair<arma::uword, double>::first);
    if (found != weights.end() && found->first == local_columns[k])
      sums[k % rows()] += found->second * local[k];
  }
  return sums;
}

arma::mat MixedMatrix::transposed_product(const arma::mat& left) const {
  if (is_dense()) return left * dense.t();
  // A matrix product spends most of its time on copying factors as small as these.
  constexpr arma::uword kMostSmall = 24;
  if (left.n_rows >= kLeastCombinedSize && std::max(left.n_rows, dense.n_cols) <= kMostSmall) {
    arma::mat sums(left.n_rows, rows(), arma::fill::none);
    combine_vectors(left.memptr(), left.n_rows, rows(),
                    {dense.memptr(), dense.n_cols, dense_columns.memptr()},
                    {local.memptr(), local.n_cols, local_columns.memptr()}, sums.memptr());
    return sums;
  }
  arma::mat product = left.cols(dense_columns) * dense.t();
  if (left.n_rows > 0) add_local_products(*this, left, product);
  return product;
}

MixedMatrix stacked(std::span<const std::shared_ptr<const MixedMatrix>> pieces) {
  const auto is_dense = [](const auto& piece) { return piece->is_dense(); };
  if (std::ranges::any_of(pieces, is_dense) && !std::ranges::all_of(pieces, is_dense)) {
    std::vector<std::shared_ptr<const MixedMatrix>> dense;
    for (const auto& piece : pieces) dense.push_back(std::make_shared<MixedMatrix>(piece->full()));
    return stacked(dense);
  }
  MixedMatrix all;
  all.width = pieces.front()->width;
  all.dense_columns = pieces.front()->dense_columns;
  all.dense = stacked_member(pieces, &MixedMatrix::dense);
  all.local = stacked_member(pieces, &MixedMatrix::local);
  all.local_columns = stacked_member(pieces, &MixedMatrix::local_columns);
  const auto& moments = pieces.front()->moments;
  if (std::ranges::all_of(pieces, [&](const auto& piece) { return piece->moments == moments; }))
    all.moments = moments;
  return all;
}

}  // namespace basisfit
