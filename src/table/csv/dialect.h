#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace basisfit {

/// A place at the start of a line.
struct Position {
  std::size_t offset = 0;
  std::uint64_t line = 1;
};

/// How one file lays out its table.
struct Dialect {
  char delimiter = ',';
  std::vector<std::string> names;
  std::size_t most_cells = 0;  ///< More than the names if rows end in bare separators.
  bool has_header = false;
  bool starts_with_values = false;      ///< The first column holds numbers or dates.
  std::vector<std::size_t> row_labels;  ///< The columns that only name or count the rows.
  std::uint64_t lower_names_line = 0;   ///< Of a row that looks like a header too, if there is one.
  Position data;                        ///< Where the rows start.
  /// The header and the lines of units under it. Files that were joined repeat them further down.
  std::vector<std::string> header_lines;

  /// What the user should hear of the above.
  std::vector<std::string> notes, warnings;
};

}  // namespace basisfit
