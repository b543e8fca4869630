#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

class CsvFile;

/// True for "Total", "Grand total:", "North average" and the like.
bool is_total_label(std::string_view text);

/// The rows of a file that are sums or averages of other rows.
struct TotalRows {
  struct Row {
    std::uint64_t line;
    std::string record;
    std::string label;  ///< Its text of its own, or nothing.
    std::size_t label_column = 0;
    std::size_t lines_left = 0;  ///< From it to the end, if it is one of the last rows.
  };

  /// One of the last rows that adds up and has a label. It starts the file's footer.
  std::optional<Row> footer;
  std::size_t footer_bytes = 0;
  /// The others, which cannot be left out without the user's word.
  std::vector<Row> doubtful;
};

/// Reads the whole file only if it is small, or if its first or last rows give cause to.
TotalRows find_total_rows(const CsvFile& file, std::string_view last_chunk);

}  // namespace basisfit
