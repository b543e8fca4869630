#include "design/block.h"

#include <algorithm>
#include <numeric>

#include "support/vectorized.h"

namespace basisfit {
namespace {

/// Takes its own shift off each column.
BASISFIT_VECTORIZED void subtract(const arma::mat& values, const double* shifts,
                                  double* __restrict result) {
  const double* column = values.memptr();
  const arma::uword rows = values.n_rows;
  if (rows == 1) {  // As in most blocks of very wide data.
    for (arma::uword k = 0; k < values.n_cols; ++k) result[k] = column[k] - shifts[k];
    return;
  }
  for (arma::uword k = 0; k < values.n_cols; ++k, column += rows, result += rows) {
    for (arma::uword i = 0; i < rows; ++i) result[i] = column[i] - shifts[k];
  }
}

BASISFIT_VECTORIZED std::ptrdiff_t count_nonzero(const double* values, std::size_t count) {
  std::ptrdiff_t found = 0;
  for (std::size_t j = 0; j < count; ++j) found += values[j] != 0 ? 1 : 0;
  return found;
}

BASISFIT_VECTORIZED void add_products(const MixedMatrix& terms, const double* anchor,
                                      const double* weights, double* __restrict sums) {
  const arma::uword rows = terms.rows();
  for (arma::uword k = 0; k < terms.dense.n_cols; ++k) {
    const double *const values = terms.dense.colptr(k), own = anchor[terms.column_of(k)],
                        weight = weights[terms.column_of(k)];
    for (arma::uword i = 0; i < rows; ++i) sums[i] += weight * (values[i] - own);
  }
  for (arma::uword k = 0; k < terms.local.n_cols; ++k) {
    for (arma::uword i = 0; i < rows; ++i)
      sums[i] += weights[terms.local_columns.at(i, k)] * terms.local.at(i, k);
  }
}

bool shifts_a_local_column(const arma::uvec& dense_columns, arma::uword width,
                           const double* shift) {
  const auto is_shifted = [&](arma::uword column) { return shift[column] != 0; };
  return std::ranges::count_if(dense_columns, is_shifted) < count_nonzero(shift, width);
}

/// The result lacks the local values, which the caller may move or copy.
MixedMatrix dense_columns_shifted(const MixedMatrix& terms, const arma::mat& extra,
                                  const double* shift) {
  const arma::uword own = terms.dense.n_cols;
  MixedMatrix result;
  result.width = terms.width + extra.n_cols;
  result.dense.set_size(terms.rows(), own + extra.n_cols);
  if (!terms.is_dense()) {
    result.dense_columns = arma::resize(terms.dense_columns, result.dense.n_cols, 1);
    std::iota(result.dense_columns.begin() + own, result.dense_columns.end(), terms.width);
  }
  std::vector<double> of_dense;
  for (const arma::uword column : result.dense_columns) of_dense.push_back(shift[column]);
  const double* const shifts = of_dense.empty() ? shift : of_dense.data();
  subtract(terms.dense, shifts, result.dense.memptr());
  subtract(extra, shifts + own, result.dense.memptr() + terms.dense.n_elem);
  return result;
}

}  // namespace

arma::vec roots_of(const arma::vec& weights) {
  return arma::all(weights == 1) ? weights : arma::sqrt(weights);
}

MixedMatrix shifted(MixedMatrix terms, const arma::mat& extra, const double* shift) {
  if (!terms.is_dense() && shifts_a_local_column(terms.dense_columns, terms.width, shift))
    terms = MixedMatrix(terms.full());
  MixedMatrix result = dense_columns_shifted(terms, extra, shift);
  result.local = std::move(terms.local);
  result.local_columns = std::move(terms.local_columns);
  return result;
}

arma::mat transposed_shifted(const MixedMatrix& terms, const arma::mat& extra,
                             const arma::vec& shift) {
  const arma::uword rows = terms.rows(), width = shift.n_elem;
  arma::mat all(width, rows, arma::fill::zeros);
  if (!terms.is_dense() && shifts_a_local_column(terms.dense_columns, terms.width, shift.memptr()))
    all.each_col() -= shift;
  const auto write = [&](const double* values, arma::uword column) {
    double* const out = all.memptr() + column;
    const double own = shift[column];
#pragma GCC unroll 4
    for (arma::uword i = 0; i < rows; ++i) out[i * width] = values[i] - own;
  };
  for (arma::uword k = 0; k < terms.dense.n_cols; ++k)
    write(terms.dense.colptr(k), terms.column_of(k));
  for (arma::uword k = 0; k < extra.n_cols; ++k) write(extra.colptr(k), terms.width + k);
  for (arma::uword k = 0; k < terms.local.n_cols; ++k) {
    for (arma::uword i = 0; i < rows; ++i)
      all.at(terms.local_columns.at(i, k), i) += terms.local.at(i, k);
  }
  return all;
}

Anchoring::Anchoring(const Basis& basis, const std::vector<double>& anchor)
    : anchor_(anchor.data()),
      moves_a_local_column_(
          shifts_a_local_column(basis.dense_columns(), basis.size() + 1, anchor_)) {}

MixedMatrix Anchoring::operator()(const MixedMatrix& terms) const {
  if (moves_a_local_column_) return dense_columns_shifted(MixedMatrix(terms.full()), {}, anchor_);
  MixedMatrix result = dense_columns_shifted(terms, {}, anchor_);
  result.local = terms.local;
  result.local_columns = terms.local_columns;
  return result;
}

arma::vec Anchoring::times(const MixedMatrix& terms, const double* weights) const {
  if (moves_a_local_column_) return (*this)(terms).times(weights);
  arma::vec sums(terms.rows(), arma::fill::zeros);
  add_products(terms, anchor_, weights, sums.memptr());
  return sums;
}

MixedMatrix DesignBlock::weighted_rows(const arma::vec& shift) const& {
  return DesignBlock(*this).weighted_rows(shift);
}

MixedMatrix DesignBlock::weighted_rows(const arma::vec& shift) && {
  MixedMatrix rows = shifted(std::move(terms), targets, shift.memptr());
  if (arma::all(weights == 1)) return rows;
  const arma::vec roots = arma::sqrt(weights);
  rows.dense.each_col() %= roots;
  if (!rows.local.is_empty()) rows.local.each_col() %= roots;
  return rows;
}

}  // namespace basisfit
