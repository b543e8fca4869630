#pragma once

#include <cstddef>

#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// Where a table starts among the rows of a sample. The rows before it are a preamble, and those
/// between the header and the data are annotations, such as units.
struct TableStart {
  std::size_t row = 0;   ///< The header, or else the first row of data.
  std::size_t data = 0;  ///< The first row of data.
  /// The header has words above numbers or dates, so no row of data can look like it.
  bool is_distinctive = false;

  [[nodiscard]] bool has_header() const { return data > row; }
};

/// Finds the first row that is like the sample's block of data, and looks upwards from there for
/// the names. Requires a row.
TableStart find_table_start(const Sample& sample, const ReadOptions& options);

}  // namespace basisfit
