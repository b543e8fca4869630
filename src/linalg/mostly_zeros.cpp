#include "linalg/mostly_zeros.h"

#include <array>
#include <vector>

#include "linalg/add_scaled.h"
#include "support/parallel.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

void find_nonzero(const arma::mat& matrix, arma::uword column, std::vector<arma::uword>& rows) {
  rows.clear();
  const double* const values = matrix.colptr(column);
  for (arma::uword i = 0, count = matrix.n_rows; i < count; ++i) {
    if (values[i] != 0) rows.push_back(i);
  }
}

/// So many rows of the left matrix stay in the cache, and their sums in registers.
constexpr arma::uword kPanel = 16;

BASISFIT_VECTORIZED std::array<double, kPanel> sum_of_columns(
    const arma::mat& panel, const std::vector<arma::uword>& columns,
    const std::vector<double>& factors) {
  std::array<double, kPanel> sum{};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    for (arma::uword i = 0; i < kPanel; i += 4) {
      Four values;
      std::memcpy(&values, panel.colptr(columns[k]) + i, sizeof values);
      add_four(&sum[i], factors[k], values);
    }
  }
  return sum;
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
  if (left.n_rows < kPanel || !is_mostly_zeros(right)) return left * right;
  std::vector<std::vector<arma::uword>> rows(right.n_cols);
  std::vector<std::vector<double>> values(right.n_cols);
  for (arma::uword k = 0; k < right.n_cols; ++k) {
    find_nonzero(right, k, rows[k]);
    for (const arma::uword j : rows[k]) values[k].push_back(right.at(j, k));
  }
  arma::mat product(left.n_rows, right.n_cols, arma::fill::none);
  in_stretches((left.n_rows + kPanel - 1) / kPanel, kPanel * right.n_cols,
               [&](arma::uword panel, arma::uword end) {
                 for (; panel < end; ++panel) {
                   const arma::uword first = panel * kPanel,
                                     count = std::min(kPanel, left.n_rows - first);
                   const arma::mat some =
                       arma::resize(left.rows(first, first + count - 1), kPanel, left.n_cols);
                   for (arma::uword k = 0; k < right.n_cols; ++k)
                     std::copy_n(sum_of_columns(some, rows[k], values[k]).begin(), count,
                                 &product.at(first, k));
                 }
               });
  return product;
}

}  // namespace basisfit
