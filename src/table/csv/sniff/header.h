#pragma once

#include <cstddef>

#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// Where a table starts among the rows of a sample. The rows before it are titles.
struct TableStart {
  std::size_t row = 0;
  bool is_header = false;
  bool units_follow = false;  ///< The row under the header holds units, such as kg, or dashes.
};

/// A header shows itself by words above columns of numbers or dates. Requires a row.
TableStart find_table_start(const Sample& sample, const ReadOptions& options);

}  // namespace basisfit
