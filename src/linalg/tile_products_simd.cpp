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

void multiply_tiles(const double* matrix, std::size_t rows, std::span<const Tile> tiles,
                    double* products) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag), rest = rows % lanes;
  for (const Tile& tile : tiles) {
    const auto left = [&](std::size_t i) { return matrix + tile.left[i] * rows; };
    const auto right = [&](std::size_t j) { return matrix + tile.right[j] * rows; };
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

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

void tile_products(const double* matrix, std::size_t rows, std::span<const Tile> tiles,
                   double* products) {
  BASISFIT_DISPATCH(multiply_tiles)(matrix, rows, tiles, products);
}

void outer_products(const double* vectors, std::size_t size, std::size_t count, double* products) {
  BASISFIT_DISPATCH(multiply_outer)(vectors, size, count, products);
}

}  // namespace basisfit
#endif
