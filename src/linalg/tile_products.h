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

/// The same with the left columns from one matrix, and the right ones from another.
void tile_products(const double* left, const double* right, std::size_t rows,
                   std::span<const Tile> tiles, double* products);

inline constexpr std::size_t kRowsToCombine = 24;
/// Writes `count` weighted sums of some columns, whose `rows` are a multiple of `kRowsToCombine`.
/// The `weights` of each column follow each other.
void combine_columns(const double* matrix, std::size_t rows, std::span<const std::uint32_t> columns,
                     const double* weights, std::size_t count, double* sums);

inline constexpr std::size_t kLeastOuterSize = 8;

/// Writes Σ z·zᵀ, on and above its diagonal at least, for `count` vectors z that follow each other
/// in memory. Their `size` is `kLeastOuterSize` or more.
void outer_products(const double* vectors, std::size_t size, std::size_t count, double* products);

/// Some columns of values, `rows` long, and for each value the vector that it multiplies.
template <class Place>
struct ScaledVectors {
  const double* values;
  std::size_t columns;
  const Place* places;  ///< Of the vectors: one for each column, or else each value.
};

// The dense and the local values of a `MixedMatrix`.
using ByColumn = ScaledVectors<unsigned long long>;
using ByValue = ScaledVectors<std::uint32_t>;

inline constexpr std::size_t kLeastCombinedSize = 4;

/// Writes, for each row, the sum of its vectors times their values. All have `size` numbers, which
/// is `kLeastCombinedSize` or more, and follow each other in memory.
void combine_vectors(const double* vectors, std::size_t size, std::size_t rows, ByColumn by_column,
                     ByValue by_value, double* sums);

}  // namespace basisfit
