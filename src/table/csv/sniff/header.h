#pragma once

#include <cstddef>

#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// Where a table starts in a sample. The rows before `top` are a preamble, and those from there to
/// `data` are the header and its annotations, such as units.
struct TableStart {
  const SampleRow* header = nullptr;  ///< One of the sample's rows or comments, or none.
  std::size_t top = 0, data = 0;
  std::size_t named = 0;  ///< How many of the wanted columns the header has.
  /// The header has words above numbers or dates, so no row of data can look like it.
  bool is_distinctive = false;
  const SampleRow* lower_names =
      nullptr;                      ///< Of a plain table, a line that looks like a header too.
  bool starts_with_values = false;  ///< The first column holds numbers or dates.

  enum class Doubt {
    none,
    rows_above,     ///< The preamble may be data.
    numbered_names  ///< The header may be data.
  };
  Doubt doubt = Doubt::none;
};

/// The header is the line that has the columns which the command names. Failing that, it is the
/// first line of a plain table, and else the line of words above the block of data. Requires a row.
TableStart find_table_start(const Sample& sample, const ReadOptions& options);

}  // namespace basisfit
