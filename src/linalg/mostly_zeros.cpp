#include "linalg/mostly_zeros.h"

#include <cblas.h>

#include <vector>

#include "support/parallel.h"

namespace basisfit {
namespace {

void find_nonzero(const arma::mat& matrix, arma::uword column, std::vector<arma::uword>& rows) {
  rows.clear();
  const double* const values = matrix.colptr(column);
  for (arma::uword i = 0, count = matrix.n_rows; i < count; ++i) {
    if (values[i] != 0) rows.push_back(i);
  }
}

}  // namespace

bool is_mostly_zeros(const arma::mat& matrix) {
  constexpr arma::uword kLeastRows = 200, kColumnsSampled = 16, kRowsPerValue = 6;
  if (matrix.n_rows < kLeastRows || matrix.n_cols == 0) return false;
  arma::uword values = 0;
  for (arma::uword k = 1; k <= kColumnsSampled; ++k)
    values += arma::accu(matrix.col((k * matrix.n_cols - 1) / kColumnsSampled) != 0);
  return values * kRowsPerValue < kColumnsSampled * matrix.n_rows;
}

void add_sparse_outer_products(const arma::mat& columns, const arma::vec& weights,
                               arma::mat& sums) {
  std::vector<arma::uword> rows;
  for (arma::uword k = 0; k < columns.n_cols; ++k) {
    find_nonzero(columns, k, rows);
    const double* const z = columns.colptr(k);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const double factor = (weights.is_empty() ? 1 : weights[k]) * z[rows[j]];
      for (std::size_t i = 0; i <= j; ++i) sums.at(rows[i], rows[j]) += factor * z[rows[i]];
    }
  }
}

arma::mat weighted_outer_products(const arma::mat& columns, const arma::vec& weights) {
  if (!is_mostly_zeros(columns))
    return arma::symmatu((columns.each_row() % weights.t()) * columns.t());
  arma::mat sums(columns.n_rows, columns.n_rows, arma::fill::zeros);
  add_sparse_outer_products(columns, weights, sums);
  sums = arma::symmatu(sums);
  return sums;
}

arma::mat times_mostly_zeros(const arma::mat& left, const arma::mat& right) {
  if (left.n_rows < 2 || !is_mostly_zeros(right)) return left * right;
  arma::mat product(left.n_rows, right.n_cols, arma::fill::zeros);
  in_stretches(right.n_cols, right.n_rows, [&](arma::uword k, arma::uword end) {
    for (std::vector<arma::uword> rows; k < end; ++k) {
      find_nonzero(right, k, rows);
      for (const arma::uword j : rows)
        cblas_daxpy(static_cast<int>(left.n_rows), right.at(j, k), left.colptr(j), 1,
                    product.colptr(k), 1);
    }
  });
  return product;
}

}  // namespace basisfit
