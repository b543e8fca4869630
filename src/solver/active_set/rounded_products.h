#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace basisfit {

/// The loops over 16-bit vectors, compiled for this processor's instruction set. Every set gives
/// the same integers.
struct RoundedProducts {
  /// The length of a rounded unit vector. By Cauchy–Schwarz, sums of products then fit 32 bits.
  static constexpr double kLength = 32767;
  /// How many vectors share one reading of a column.
  static constexpr std::size_t kGroup = 8;
  using Group = std::array<std::int32_t, kGroup>;

  /// Scales a vector to `kLength`, and rounds towards 0, so that it does not grow.
  void (*round)(const double* values, double inverse_norm, std::size_t count,
                std::int16_t* rounded);
  std::int32_t (*product)(const std::int16_t* left, const std::int16_t* right, std::size_t count);
  /// The products of `column` with `kGroup` vectors that follow each other in memory.
  Group (*group_products)(const std::int16_t* column, const std::int16_t* group, std::size_t count);
};

RoundedProducts rounded_products();

}  // namespace basisfit
