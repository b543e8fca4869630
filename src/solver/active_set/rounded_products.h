#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace basisfit {

/// The bytes of each integer in a rounded column.
enum class Precision : std::uint8_t { coarse = 1, fine = 2 };

/// The loops over rounded vectors, compiled for this processor's instruction set. Every set gives
/// the same integers.
struct RoundedProducts {
  /// How many vectors share one reading of a column.
  static constexpr std::size_t kGroup = 8;
  using Group = std::array<std::int32_t, kGroup>;
  /// The count of every vector is a multiple of this, which fills the widest registers.
  static constexpr std::size_t kMultiple = 32;
  /// The largest integer of a coarse column, and the length of a fine one.
  static constexpr int kLargestCoarse = INT8_MAX, kFineLength = INT16_MAX;

  /// A column is `step` times its integers, plus a vector no longer than `error`.
  struct Rounding {
    float step, error;
  };

  /// Rounds `factor` times the values, which must be a unit vector or 0.
  Rounding (*round_column)(const double* values, double factor, std::size_t count, void* rounded);
  std::int32_t (*product)(const void* column, const std::int16_t* other, std::size_t count);
  /// The products of `column` with `kGroup` vectors that follow each other in memory.
  Group (*group_products)(const void* column, const std::int16_t* group, std::size_t count);
};

RoundedProducts rounded_products(Precision precision);

}  // namespace basisfit
