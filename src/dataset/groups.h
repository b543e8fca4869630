#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataset/batch.h"

namespace basisfit {

/// A group's values in the columns of --by, with a NUL between them. Empty if there are none.
using GroupKey = std::string;

std::vector<std::string> values_of(const GroupKey& group);
GroupKey key_of(const std::vector<std::string>& values);

/// The groups of a batch's rows.
struct BatchGroups {
  static constexpr std::uint32_t kNone = UINT32_MAX;  ///< The row lacks a value.

  explicit BatchGroups(const Batch& batch);

  std::vector<GroupKey> keys;
  std::vector<std::uint32_t> of_row;
};

/// The positions of these groups in their order: column by column, and numbers by value.
std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups);

}  // namespace basisfit
