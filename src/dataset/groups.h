#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataset/batch.h"
#include "support/key_index.h"
#include "support/text_index.h"

namespace basisfit {

/// A group's values in the columns of --by, with a NUL between them. Empty if there are none.
using GroupKey = std::string;

std::vector<std::string> values_of(const GroupKey& group);
GroupKey key_of(const std::vector<std::string>& values);

/// Of a row that has a value in each of these fields.
GroupKey key_of(const Block& block, std::size_t row, std::span<const std::size_t> fields);

/// Numbers the groups of some kept rows as they first appear. Kept blocks share their texts, so
/// that a code means the same in all.
class GroupNumbers {
 public:
  /// `kAbsent` if the row lacks one of these fields.
  std::uint32_t of(const Block& block, std::size_t row, std::span<const std::size_t> fields);
  [[nodiscard]] const TextIndex& keys() const { return keys_; }

 private:
  TextIndex keys_;
  KeyIndex pairs_;  ///< Numbers the combinations of codes, one column at a time.
  std::vector<std::uint32_t> by_codes_;
};

/// The positions of these groups in their order: column by column, and numbers by value.
std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups);

}  // namespace basisfit
