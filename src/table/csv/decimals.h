#pragma once

#include <cstddef>
#include <span>

#include "table/csv/cell_index.h"

namespace basisfit {

/// Fills `values` from the cells of `record` that start at `column`. A cell such as -12.345, quoted
/// or not, of up to about 18 digits, becomes the nearest double. Any other becomes NaN, and so may
/// a few that are hard to round. True if there is no NaN.
bool read_decimals(const IndexedRecord& record, std::size_t column, char decimal,
                   std::span<double> values);

}  // namespace basisfit
