#pragma once

#include <cstdint>

namespace basisfit {

enum class Role : std::uint8_t { training, test, left_out };

/// What is known of a row apart from its values. It is the same in every pass.
struct RowKey {
  Role role = Role::left_out;
  bool has_inputs = true;    ///< False if one is missing or unusable. Never so in training.
  bool is_averaged = false;  ///< It has a new level, which stands for the mean of the others.
  std::uint32_t fold = 0;    ///< Of a training row, from 0.
  std::uint64_t number = 0;  ///< Among all rows, from 0.

  /// True if only their numbers differ.
  [[nodiscard]] bool is_like(const RowKey& other) const {
    return role == other.role && has_inputs == other.has_inputs &&
           is_averaged == other.is_averaged && fold == other.fold;
  }
};

}  // namespace basisfit
