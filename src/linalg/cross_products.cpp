#include "linalg/cross_products.h"

#include <cblas.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/vectorized.h"

namespace basisfit {
namespace {

void add_dense_products(const arma::mat& columns, arma::mat& sums) {
  const auto count = static_cast<int>(columns.n_cols);
  const auto rows = static_cast<int>(columns.n_rows);
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, count, rows, 1, columns.memptr(), rows, 1,
              sums.memptr(), count);
}

inline void add_scaled(double* __restrict sum, double factor, const double* __restrict values,
                       std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) sum[k] += factor * values[k];
}

/// Adds each row's products of two local values to `sums`, and those of a local value with the
/// dense ones to the local column's column of `with_dense`. The matrices have a column per row.
BASISFIT_VECTORIZED void scatter_products(const arma::mat& dense, const arma::mat& local,
                                          const arma::Mat<std::uint32_t>& columns, arma::mat& sums,
                                          arma::mat& with_dense) {
  for (arma::uword row = 0; row < local.n_cols; ++row) {
    const double* values = local.colptr(row);
    const std::uint32_t* where = columns.colptr(row);
    for (arma::uword k = 0; k < local.n_rows; ++k) {
      if (values[k] == 0) continue;
      add_scaled(with_dense.colptr(where[k]), values[k], dense.colptr(row), dense.n_rows);
      double* sum = sums.colptr(where[k]);
      for (arma::uword j = 0; j <= k; ++j) sum[where[j]] += values[k] * values[j];
    }
  }
}

/// True if each row's local values are many, and in neighbouring columns, as Gaussians are.
bool is_banded(const MixedMatrix& matrix) {
  constexpr arma::uword kLeastBand = 12;
  const arma::uword band = matrix.local.n_cols;
  return band >= kLeastBand && band >= matrix.dense.n_cols &&
         arma::all(matrix.local_columns.col(band - 1) - matrix.local_columns.col(0) == band - 1);
}

/// The same sums for such rows. Those whose bands start near each other form a small dense matrix.
void add_banded_products(const MixedMatrix& matrix, arma::mat& sums, arma::mat& with_dense) {
  constexpr arma::uword kStartsPerBucket = 6;
  const arma::uword band = matrix.local.n_cols, dense = matrix.dense.n_cols;
  const arma::uword span = band + kStartsPerBucket - 1;
  std::vector<arma::uword> ends(matrix.width / kStartsPerBucket + 2);
  for (arma::uword i = 0; i < matrix.rows(); ++i)
    ++ends[matrix.local_columns[i] / kStartsPerBucket + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  arma::mat sorted(span + dense, matrix.rows(), arma::fill::zeros);  // A column per row.
  for (arma::uword i = 0; i < matrix.rows(); ++i) {
    double* row = sorted.colptr(ends[matrix.local_columns[i] / kStartsPerBucket]++);
    double* values = row + matrix.local_columns[i] % kStartsPerBucket;
    for (arma::uword k = 0; k < band; ++k) values[k] = matrix.local.at(i, k);
    for (arma::uword k = 0; k < dense; ++k) row[span + k] = matrix.dense.at(i, k);
  }

  arma::mat products(sorted.n_rows, sorted.n_rows, arma::fill::none);
  const auto size = static_cast<int>(sorted.n_rows);
  for (arma::uword bucket = 0, start = 0; start < matrix.rows(); start = ends[bucket++]) {
    if (ends[bucket] == start) continue;
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, size,
                static_cast<int>(ends[bucket] - start), 1, sorted.colptr(start), size, 0,
                products.memptr(), size);
    const arma::uword first = bucket * kStartsPerBucket;
    for (arma::uword j = 0; j < std::min(span, matrix.width - first); ++j) {
      add_scaled(&sums.at(first, first + j), 1, products.colptr(j), j + 1);
      for (arma::uword k = 0; k < dense; ++k)
        with_dense.at(k, first + j) += products.at(j, span + k);
    }
  }
}

}  // namespace

void add_cross_products(const MixedMatrix& matrix, arma::mat& sums) {
  const arma::mat& dense = matrix.dense;
  if (matrix.is_dense()) return add_dense_products(dense, sums);
  arma::mat with_dense(dense.n_cols, matrix.width, arma::fill::zeros);
  if (is_banded(matrix)) {
    add_banded_products(matrix, sums, with_dense);
  } else {
    scatter_products(dense.t(), matrix.local.t(), matrix.local_columns.t(), sums, with_dense);
  }
  arma::mat of_dense(dense.n_cols, dense.n_cols, arma::fill::zeros);
  add_dense_products(dense, of_dense);
  with_dense.cols(matrix.dense_columns) = of_dense;
  for (arma::uword j = 0; j < matrix.width; ++j) {
    for (arma::uword k = 0; k < dense.n_cols; ++k) {
      sums.at(std::min(j, matrix.dense_columns[k]), std::max(j, matrix.dense_columns[k])) +=
          with_dense.at(k, j);
    }
  }
}

}  // namespace basisfit
