#include "linalg/tile_products.h"

#include <algorithm>
#include <numeric>

#include "support/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/tile_products_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void multiply_tiles(const double* left_matrix, const double* right_matrix, std::size_t rows,
                    std::span<const Tile> tiles, double* products) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag), rest = rows % lanes;
  for (const Tile& tile : tiles) {
    const auto left = [&](std::size_t i) { return left_matrix + tile.left[i] * rows; };
    const auto right = [&](std::size_t j) { return right_matrix + tile.right[j] * rows; };
    if (rows < lanes) {
      for (std::size_t k = 0; k < Tile::kProducts; ++k) {
        const double* column = left(k / Tile::kRight);
        *products++ = std::inner_product(column, column + rows, right(k % Tile::kRight), 0.0);
      }
      continue;
    }
    // The rows that fill no whole vector come first.
    hn::Vec<decltype(tag)> sums[Tile::kLeft][Tile::kRight];
#pragma GCC unroll 12
    for (std::size_t k = 0; k < Tile::kProducts; ++k) {
      const std::size_t i = k / Tile::kRight, j = k % Tile::kRight;
      sums[i][j] = hn::IfThenElseZero(hn::FirstN(tag, rest),
                                      hn::Mul(hn::LoadU(tag, left(i)), hn::LoadU(tag, right(j))));
    }
    for (std::size_t row = rest; row < rows; row += lanes) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Tile::kRight; ++j) {
        const auto values = hn::LoadU(tag, right(j) + row);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < Tile::kLeft; ++i)
          sums[i][j] = hn::MulAdd(hn::LoadU(tag, left(i) + row), values, sums[i][j]);
      }
    }
#pragma GCC unroll 12
    for (std::size_t k = 0; k < Tile::kProducts; ++k)
      *products++ = hn::GetLane(hn::SumOfLanes(tag, sums[k / Tile::kRight][k % Tile::kRight]));
  }
}

// Tiles of two vectors by four columns. The last of each overlaps the one before it.
void multiply_outer(const double* vectors, std::size_t size, std::size_t count, double* products) {
  constexpr std::size_t kColumns = 4;
  const hn::CappedTag<double, kLeastOuterSize / 2> tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t column = 0; column < size; column += kColumns) {
    const std::size_t j = std::min(column, size - kColumns);
    for (std::size_t row = 0; row < j + kColumns; row += 2 * lanes) {
      const std::size_t i = std::min(row, size - 2 * lanes);
      hn::Vec<decltype(tag)> upper[kColumns], lower[kColumns];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kColumns; ++k) upper[k] = lower[k] = hn::Zero(tag);
      for (const double* z = vectors; z != vectors + count * size; z += size) {
        const auto above = hn::LoadU(tag, z + i), below = hn::LoadU(tag, z + i + lanes);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < kColumns; ++k) {
          upper[k] = hn::MulAdd(above, hn::Set(tag, z[j + k]), upper[k]);
          lower[k] = hn::MulAdd(below, hn::Set(tag, z[j + k]), lower[k]);
        }
      }
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kColumns; ++k) {
        hn::StoreU(upper[k], tag, products + (j + k) * size + i);
        hn::StoreU(lower[k], tag, products + (j + k) * size + i + lanes);
      }
    }
  }
}

/// `Count` of the sums, in three vectors of rows.
template <std::size_t Count>
void add_up_rows(const double* matrix, std::size_t rows, std::span<const std::uint32_t> columns,
                 const double* weights, std::size_t stride, double* sums) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag);
  hn::Vec<decltype(tag)> totals[Count][3];
  for (auto& own : totals) own[0] = own[1] = own[2] = hn::Zero(tag);
  for (const std::uint32_t column : columns) {
    const double* const values = matrix + column * rows;
    const auto first = hn::LoadU(tag, values), second = hn::LoadU(tag, values + lanes),
               third = hn::LoadU(tag, values + 2 * lanes);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) {
      const auto weight = hn::Set(tag, weights[k]);
      totals[k][0] = hn::MulAdd(weight, first, totals[k][0]);
      totals[k][1] = hn::MulAdd(weight, second, totals[k][1]);
      totals[k][2] = hn::MulAdd(weight, third, totals[k][2]);
    }
    weights += stride;
  }
#pragma GCC unroll 12
  for (std::size_t k = 0; k < 3 * Count; ++k)
    hn::StoreU(totals[k / 3][k % 3], tag, sums + k / 3 * rows + k % 3 * lanes);
}

void add_up_columns(const double* matrix, std::size_t rows, std::span<const std::uint32_t> columns,
                    const double* weights, std::size_t count, double* sums) {
  constexpr std::array kKernels{add_up_rows<1>, add_up_rows<2>, add_up_rows<3>, add_up_rows<4>};
  const std::size_t step = 3 * hn::Lanes(hn::ScalableTag<double>());
  for (std::size_t row = 0; row < rows; row += step) {
    for (std::size_t k = 0; k < count; k += kKernels.size())
      kKernels[std::min(kKernels.size(), count - k) - 1](matrix + row, rows, columns, weights + k,
                                                         count, sums + k * rows + row);
  }
}

// Three registers at a time. The last ones overlap.
void add_up_vectors(const double* vectors, std::size_t size, std::size_t rows, ByColumn by_column,
                    ByValue by_value, double* sums) {
  const hn::CappedTag<double, kLeastCombinedSize> tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t first = 0; first < size; first += 3 * lanes) {
    const auto at = [&](std::size_t k) { return std::min(first + k * lanes, size - lanes); };
    const std::size_t i = at(0), j = at(1), k = at(2);
    for (std::size_t row = 0; row < rows; ++row) {
      auto a = hn::Zero(tag), b = a, c = a;
      const auto add = [&](double value, const double* vector) HWY_ATTR {
        a = hn::MulAdd(hn::Set(tag, value), hn::LoadU(tag, vector + i), a);
        b = hn::MulAdd(hn::Set(tag, value), hn::LoadU(tag, vector + j), b);
        c = hn::MulAdd(hn::Set(tag, value), hn::LoadU(tag, vector + k), c);
      };
      for (std::size_t column = 0; column < by_column.columns; ++column)
        add(by_column.values[column * rows + row], vectors + by_column.places[column] * size);
      for (std::size_t cell = row; cell < by_value.columns * rows; cell += rows)
        add(by_value.values[cell], vectors + by_value.places[cell] * size);
      hn::StoreU(a, tag, sums + row * size + i);
      hn::StoreU(b, tag, sums + row * size + j);
      hn::StoreU(c, tag, sums + row * size + k);
    }
  }
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

void tile_products(const double* matrix, std::size_t rows, std::span<const Tile> tiles,
                   double* products) {
  tile_products(matrix, matrix, rows, tiles, products);
}

void tile_products(const double* left, const double* right, std::size_t rows,
                   std::span<const Tile> tiles, double* products) {
  BASISFIT_DISPATCH(multiply_tiles)(left, right, rows, tiles, products);
}

void combine_columns(const double* matrix, std::size_t rows, std::span<const std::uint32_t> columns,
                     const double* weights, std::size_t count, double* sums) {
  BASISFIT_DISPATCH(add_up_columns)(matrix, rows, columns, weights, count, sums);
}

void combine_vectors(const double* vectors, std::size_t size, std::size_t rows, ByColumn by_column,
                     ByValue by_value, double* sums) {
  BASISFIT_DISPATCH(add_up_vectors)(vectors, size, rows, by_column, by_value, sums);
}

void outer_products(const double* vectors, std::size_t size, std::size_t count, double* products) {
  BASISFIT_DISPATCH(multiply_outer)(vectors, size, count, products);
}

}  // namespace basisfit
#endif
