#pragma once

#include <map>
#include "table/block.h"

namespace basisfit {

/// By the number of a column such as firm:year, the columns whose levels it combines.
using Combinations = std::map<std::size_t, std::vector<std::size_t>>;

/// Reads some fields, of which some are such columns, by way of the columns that they combine.
class CombinedFields {
 public:
  CombinedFields(const std::vector<Field>& fields, const Combinations& combinations);

  /// What to read in their place.
  [[nodiscard]] const std::vector<Field>& plain() const { return plain_; }
  /// Turns a block of those into one of the fields. A combination that lacks a part is missing.
  [[nodiscard]] std::shared_ptr<Block> combined(const Block& block) const;

 private:
  std::vector<Field> fields_, plain_;
  std::map<std::size_t, std::vector<std::size_t>> parts_;  ///< By field, those of `plain`.
};

}  // namespace basisfit
