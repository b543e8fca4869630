#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace basisfit {

/// Some columns of a matrix, so few that the sums of their products all stay in registers.
struct Tile {
  static constexpr std::size_t kLeft = 3, kRight = 4, kProducts = kLeft * kRight;

  std::array<std::uint32_t, kLeft> left;
  std::array<std::uint32_t, kRight> right;
};

/// Writes, tile by tile, the inner product of each left column with each right one. Unlike a
/// matrix product, it takes any columns without copying them first.
void tile_products(const double* matrix, std::size_t rows, std::span<const Tile> tiles,
                   double* products);

}  // namespace basisfit
