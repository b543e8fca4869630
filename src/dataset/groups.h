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
  /// Until `name`, groups are told by their codes alone, as the texts may be unknown or change.
  void put_off_names() { names_later_ = true; }

  /// `kAbsent` if the row lacks one of these fields.
  std::uint32_t of(const Block& block, std::size_t row, std::span<const std::size_t> fields);
  /// The same for each row.
  std::vector<std::uint32_t> of_all(const Block& block, std::span<const std::size_t> fields);
  [[nodiscard]] std::size_t size() const { return size_; }
  /// After `put_off_names`, gives the groups their keys from the texts of each field. False if two
  /// are then the same, as 1 and 1.0 are.
  bool name(std::span<const Texts* const> texts);
  [[nodiscard]] const TextIndex& keys() const { return keys_; }

 private:
  std::uint32_t add(const Block& block, std::size_t row, std::span<const std::size_t> fields);

  bool names_later_ = false;
  std::size_t size_ = 0;
  TextIndex keys_;
  KeyIndex pairs_;  ///< Numbers the combinations of codes, one column at a time.
  std::vector<std::uint32_t> by_codes_;
  std::vector<std::uint32_t>
      unnamed_;  ///< The codes of the groups without a key, one for each field.
};

/// The positions of these groups in their order: column by column, and numbers by value.
std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups);

}  // namespace basisfit
