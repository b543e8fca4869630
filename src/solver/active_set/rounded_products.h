#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace basisfit {

/// The loops over rounded vectors, compiled for this processor's instruction set. Every set gives
/// the same integers.
struct RoundedProducts {
  /// How many vectors share one reading of a column.
  static constexpr std::size_t kGroup = 8;
  using Group = std::array<std::int32_t, kGroup>;
  /// The count of every vector is a multiple of this, which fills the widest registers.
  static constexpr std::size_t kMultiple = 32;
  static constexpr int kLargestInColumn = 127;

  /// A column is `step` times its integers, plus a vector no longer than `error`.
  struct Rounding {
    float step, error;
  };

  /// Rounds `factor` times the values, which must be a unit vector or 0.
  Rounding (*round_column)(const double* values, double factor, std::size_t count,
                           std::int8_t* rounded);
  std::int32_t (*product)(const std::int8_t* column, const std::int16_t* other, std::size_t count);
  /// The products of `column` with `kGroup` vectors that follow each other in memory.
  Group (*group_products)(const std::int8_t* column, const std::int16_t* group, std::size_t count);
};

RoundedProducts rounded_products();

}  // namespace basisfit
