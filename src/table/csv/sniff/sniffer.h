#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/source.h"
#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// How one file lays out its table.
struct Dialect {
  char delimiter = ',';
  std::vector<std::string> names;
  std::size_t most_cells = 0;  ///< More than the names if rows end in bare separators.
  bool has_header = false;
  bool has_row_labels = false;  ///< In the first column.
  Position data;                ///< Where the rows start.

  /// What the user should hear of the above.
  std::vector<std::string> notes, warnings;
};

/// Nothing if the file has only blank lines and comments.
std::optional<Dialect> sniff_dialect(Source& source, const ReadOptions& options);

}  // namespace basisfit
