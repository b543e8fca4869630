#include "linalg/cross_products.h"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "linalg/add_scaled.h"
#include "linalg/compact_matrix.h"
#include "linalg/moments.h"
#include "linalg/tile_products.h"
#include "support/parallel.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// On fewer columns, OpenBLAS spends about as long on copying them as on their products.
constexpr arma::uword kLeastColumnsForBlas = 100;

/// Visits (i, j, columnᵢᵀ·columnⱼ) for all i ≤ j, where j is from `first` up to `end`.
template <class Visit>
void for_each_product(const arma::mat& columns, std::uint32_t first, std::uint32_t end,
                      const Visit& visit) {
  std::vector<Tile> tiles;
  for (std::uint32_t right = first; right < end; right += Tile::kRight) {
    for (std::uint32_t left = 0; left < end && left < right + Tile::kRight; left += Tile::kLeft) {
      Tile& tile = tiles.emplace_back();
      for (std::uint32_t i = 0; i < Tile::kLeft; ++i) tile.left[i] = std::min(left + i, end - 1);
      for (std::uint32_t j = 0; j < Tile::kRight; ++j) tile.right[j] = std::min(right + j, end - 1);
    }
  }
  arma::vec products(tiles.size() * Tile::kProducts, arma::fill::none);
  tile_products(columns.memptr(), columns.n_rows, tiles, products.memptr());
  const double* product = products.memptr();
  for (const Tile& tile : tiles) {
    for (std::uint32_t i = tile.left[0]; i < tile.left[0] + Tile::kLeft; ++i) {
      for (std::uint32_t j = tile.right[0]; j < tile.right[0] + Tile::kRight; ++j, ++product) {
        if (i <= j && j < end) visit(i, j, *product);
      }
    }
  }
}

void add_dense_products(const MixedMatrix& matrix, arma::mat& sums) {
  const arma::mat& columns = matrix.dense;
  if (matrix.moments) return matrix.moments->add_cross_products(columns, sums);
  if (columns.n_cols < kLeastColumnsForBlas) {
    return for_each_product(columns, 0, columns.n_cols,
                            [&](auto i, auto j, double product) { sums.at(i, j) += product; });
  }
  const auto count = static_cast<int>(columns.n_cols);
  const auto rows = static_cast<int>(columns.n_rows);
  // Thousands of columns are cut into fixed panels, which the threads share. The largest go first.
  const int step = count < 2048 ? count : 512, panels = (count + step - 1) / step;
  in_stretches(panels, panels > 1 ? columns.n_elem : 0, [&](std::size_t k, std::size_t end) {
    for (; k < end; ++k) {
      const int first = (panels - 1 - static_cast<int>(k)) * step,
                width = std::min(step, count - first);
      cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, width, rows, 1, columns.colptr(first),
                  rows, 1, &sums.at(first, first), count);
      if (first == 0) continue;
      cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, first, width, rows, 1, columns.memptr(),
                  rows, columns.colptr(first), rows, 1, sums.colptr(first), count);
    }
  });
}

/// The values of a cubic spline are four neighbours in every row, and go into the sums at once.
struct LocalRuns {
  static constexpr arma::uword kRun = 4;

  explicit LocalRuns(const arma::Mat<std::uint32_t>& columns) {
    for (arma::uword k = 0; k < columns.n_cols;) {
      const bool is_run = k + kRun <= columns.n_cols &&
                          arma::all(columns.col(k + kRun - 1) - columns.col(k) == kRun - 1);
      (is_run ? runs : singles).push_back(k);
      k += is_run ? kRun : 1;
    }
  }

  std::vector<arma::uword> runs, singles;  ///< Where each starts among a row's local values.
};

/// `Width` neighbouring local values of all rows, row by row, and the column of each row's first.
template <arma::uword Width>
struct LocalValues {
  LocalValues(const MixedMatrix& matrix, arma::uword k)
      : values(matrix.rows()),
        columns(matrix.local_columns.colptr(k)),
        first(matrix.local_columns.col(k).min()),
        last(matrix.local_columns.col(k).max()) {
    for (arma::uword row = 0; row < values.size(); ++row) {
      for (arma::uword i = 0; i < Width; ++i) values[row][i] = matrix.local.at(row, k + i);
    }
  }

  std::vector<std::array<double, Width>> values;
  const std::uint32_t* columns;
  arma::uword first, last;  ///< The least and the greatest of those.
};

/// One pair at a time goes through all rows, so that its corner of `sums` stays in the fastest
/// cache.
template <arma::uword Left, arma::uword Right>
[[gnu::always_inline]] inline void add_pair(const LocalValues<Left>& left,
                                            const LocalValues<Right>& right, arma::mat& sums) {
  const arma::uword stride = sums.n_rows, rows = left.values.size();
  double* const all = sums.memptr();
  for (arma::uword row = 0; row < rows; ++row) {
    double* const corner = all + right.columns[row] * stride + left.columns[row];
    const std::array<double, Left> own = left.values[row];
    for (arma::uword i = 0; i < Right; ++i)
      add_scaled(corner + i * stride, right.values[row][i], own.data(), Left);
  }
}

using Run = LocalValues<LocalRuns::kRun>;

/// The same for two runs that have few places. The sums of neighbouring rows would overlap in part,
/// which stalls the processor. So each place of the left run first gets sums of its own.
[[gnu::always_inline]] inline void add_runs(const Run& left, const Run& right, arma::mat& sums) {
  constexpr arma::uword kRun = LocalRuns::kRun;
  const arma::uword rows = left.values.size(), places = left.last - left.first + 1,
                    columns = right.last - right.first + kRun;
  if (places * columns > rows) return add_pair(left, right, sums);
  arma::mat own(kRun, places * columns, arma::fill::zeros);
  // The stores could alias all of these, which would then be loaded again and again.
  double* const all = own.memptr();
  const arma::uword origin = left.first * columns + right.first;
  const std::uint32_t *const lefts = left.columns, *const rights = right.columns;
  const auto *const left_values = left.values.data(), *const right_values = right.values.data();
  for (arma::uword row = 0; row < rows; ++row) {
    double* const corner = all + kRun * (lefts[row] * columns + rights[row] - origin);
    Four values;
    std::memcpy(&values, &left_values[row], sizeof values);
#pragma GCC unroll 4
    for (arma::uword i = 0; i < kRun; ++i)
      add_four(corner + kRun * i, right_values[row][i], values);
  }
  for (arma::uword place = 0; place < places; ++place) {
    for (arma::uword j = 0; j < columns; ++j)
      add_scaled(&sums.at(left.first + place, right.first + j), 1, own.colptr(place * columns + j),
                 kRun);
  }
}

/// Adds each row's products of two local values to `sums`.
BASISFIT_VECTORIZED void scatter_products(const MixedMatrix& matrix, arma::mat& sums) {
  const LocalRuns layout(matrix.local_columns);
  std::vector<Run> runs;
  std::vector<LocalValues<1>> singles;
  runs.reserve(layout.runs.size());
  singles.reserve(layout.singles.size());
  for (const arma::uword k : layout.runs) runs.emplace_back(matrix, k);
  for (const arma::uword k : layout.singles) singles.emplace_back(matrix, k);
  for (std::size_t j = 0; j < runs.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i) add_runs(runs[i], runs[j], sums);
    for (const LocalValues<1>& single : singles) {
      if (single.columns < runs[j].columns) {
        add_pair(single, runs[j], sums);
      } else {
        add_pair(runs[j], single, sums);
      }
    }
  }
  for (std::size_t j = 0; j < singles.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i) add_pair(singles[i], singles[j], sums);
  }
}

/// Adds the products of each local value with the dense ones to its column of `with_dense`.
BASISFIT_VECTORIZED void scatter_dense_products(const MixedMatrix& matrix, arma::mat& with_dense) {
  // Four dense columns at a time fill a vector. The last four may repeat a column, which is not
  // kept.
  const arma::uword rows = matrix.rows(), count = matrix.dense.n_cols;
  arma::mat dense(4, rows, arma::fill::none), sums(4, matrix.width, arma::fill::none);
  double *const fours = dense.memptr(), *const all = sums.memptr();
  for (arma::uword first = 0; first < count; first += 4) {
    for (arma::uword j = 0; j < 4; ++j) {
      const double* const column = matrix.dense.colptr(std::min(first + j, count - 1));
      for (arma::uword row = 0; row < rows; ++row) fours[4 * row + j] = column[row];
    }
    sums.zeros();
    for (arma::uword k = 0; k < matrix.local.n_cols; ++k) {
      const double* const values = matrix.local.colptr(k);
      const std::uint32_t* const where = matrix.local_columns.colptr(k);
      for (arma::uword row = 0; row < rows; ++row) {
        Four own;
        std::memcpy(&own, fours + 4 * row, sizeof own);
        add_four(all + 4 * arma::uword{where[row]}, values[row], own);
      }
    }
    const arma::uword kept = std::min<arma::uword>(4, count - first);
    with_dense.rows(first, first + kept - 1) += sums.head_rows(kept);
  }
}

/// Σ z·zᵀ, on and above the diagonal, for `count` vectors z that follow each other in memory.
void write_outer_products(const double* vectors, arma::uword count, arma::mat& products) {
  const auto size = static_cast<int>(products.n_rows);
  if (products.n_rows >= kLeastOuterSize && products.n_rows < kLeastColumnsForBlas)
    return outer_products(vectors, size, count, products.memptr());
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, size, static_cast<int>(count), 1, vectors,
              size, 0, products.memptr(), size);
}

/// True if each row's local values are many, and in neighbouring columns, as Gaussians are.
bool is_banded(const MixedMatrix& matrix) {
  constexpr arma::uword kLeastBand = 12;
  const arma::uword band = matrix.local.n_cols;
  return band >= kLeastBand && band >= matrix.dense.n_cols &&
         arma::all(matrix.local_columns.col(band - 1) - matrix.local_columns.col(0) == band - 1);
}

/// The same sums for such rows. Those whose bands start near each other form a small dense matrix.
BASISFIT_VECTORIZED void add_banded_products(const MixedMatrix& matrix, arma::mat& sums,
                                             arma::mat& with_dense) {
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
#pragma GCC unroll 4
    for (arma::uword k = 0; k < band; ++k) values[k] = matrix.local.at(i, k);
    for (arma::uword k = 0; k < dense; ++k) row[span + k] = matrix.dense.at(i, k);
  }

  arma::mat products(sorted.n_rows, sorted.n_rows, arma::fill::none);
  for (arma::uword bucket = 0, start = 0; start < matrix.rows(); start = ends[bucket++]) {
    if (ends[bucket] == start) continue;
    write_outer_products(sorted.colptr(start), ends[bucket] - start, products);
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
  if (matrix.is_dense()) return add_dense_products(matrix, sums);
  arma::mat with_dense(dense.n_cols, matrix.width, arma::fill::zeros);
  if (is_banded(matrix)) {
    add_banded_products(matrix, sums, with_dense);
  } else {
    scatter_products(matrix, sums);
    scatter_dense_products(matrix, with_dense);
  }
  arma::mat of_dense(dense.n_cols, dense.n_cols, arma::fill::zeros);
  add_dense_products(matrix, of_dense);
  with_dense.cols(matrix.dense_columns) = arma::trimatu(of_dense);
  for (arma::uword j = 0; j < matrix.width; ++j) {
    for (arma::uword k = 0; k < dense.n_cols; ++k) {
      sums.at(std::min(j, matrix.dense_columns[k]), std::max(j, matrix.dense_columns[k])) +=
          with_dense.at(k, j);
    }
  }
}

arma::mat products_with_last(const arma::mat& matrix, arma::uword count, arma::uword last) {
  constexpr arma::uword kLeastForBlas = 24;
  const arma::uword first = count - last;
  if (last >= kLeastForBlas) return matrix.head_cols(count).t() * matrix.cols(first, count - 1);
  arma::mat products(count, last, arma::fill::none);
  for_each_product(matrix, first, count, [&](arma::uword i, arma::uword j, double product) {
    products.at(i, j - first) = product;
    if (i >= first) products.at(j, i - first) = product;
  });
  return products;
}

void add_outer_products(const arma::mat& transposed, arma::mat& sums) {
  if (is_mostly_zeros(transposed))
    return CompactMatrix(transposed).add_outer_products(arma::ones(transposed.n_cols), sums);
  if (transposed.n_rows < kLeastColumnsForBlas) {
    arma::mat products(arma::size(sums), arma::fill::none);
    write_outer_products(transposed.memptr(), transposed.n_cols, products);
    for (arma::uword j = 0; j < sums.n_cols; ++j)
      add_scaled(sums.colptr(j), 1, products.colptr(j), j + 1);
    return;
  }
  const auto size = static_cast<int>(transposed.n_rows);
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, size, static_cast<int>(transposed.n_cols), 1,
              transposed.memptr(), size, 1, sums.memptr(), size);
}

}  // namespace basisfit
