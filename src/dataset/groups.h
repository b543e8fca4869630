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

/// Of a row that has a value in each of these fields.
GroupKey key_of(const Block& block, std::size_t row, std::span<const std::size_t> fields);

/// The positions of these groups in their order: column by column, and numbers by value.
std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups);

}  // namespace basisfit
