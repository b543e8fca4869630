#include "linalg/tile_products.h"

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
  const std::size_t whole = rows - rows % hn::Lanes(tag);
  for (const Tile& tile : tiles) {
    const auto left = [&](std::size_t i) { return matrix + tile.left[i] * rows; };
    const auto right = [&](std::size_t j) { return matrix + tile.right[j] * rows; };
    hn::Vec<decltype(tag)> sums[Tile::kLeft][Tile::kRight];
#pragma GCC unroll 12
    for (std::size_t k = 0; k < Tile::kProducts; ++k)
      sums[k / Tile::kRight][k % Tile::kRight] = hn::Zero(tag);
    for (std::size_t row = 0; row < whole; row += hn::Lanes(tag)) {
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
      products[k] = hn::GetLane(hn::SumOfLanes(tag, sums[k / Tile::kRight][k % Tile::kRight]));
    for (std::size_t row = whole; row < rows; ++row) {
      for (std::size_t k = 0; k < Tile::kProducts; ++k)
        products[k] += left(k / Tile::kRight)[row] * right(k % Tile::kRight)[row];
    }
    products += Tile::kProducts;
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

}  // namespace basisfit
#endif
