#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "table/block.h"
#include "table/csv/column_reader.h"
#include "table/csv/csv_file.h"
#include "table/csv/totals.h"

namespace basisfit {

/// The rows of a chunk, and what else it showed. Lines count from 0 at its start.
struct ParsedChunk {
  struct ShortRow {
    std::uint32_t line;
    std::size_t cells;
  };

  Block block;
  std::uint32_t lines = 0;
  std::optional<ShortRow> first_short_row;
  std::optional<std::uint32_t> first_blank_line;
  std::optional<std::uint32_t> first_repeated_header;
  /// Rows that start as comments do, such as #B,4,90.
  std::uint32_t marked_rows = 0;
  std::uint32_t first_marked_line = 0;
  char first_mark = 0;
  TotalsCheck totals;
};

/// Turns the chunks of one file into blocks.
class BlockParser {
 public:
  /// `readers` has one per field of the blocks.
  BlockParser(const CsvFile& file, std::vector<ColumnReader> readers);

  /// Throws a Fault at the first cell or row that is wrong, or NeedsWholeFile. Any thread may call
  /// it.
  [[nodiscard]] ParsedChunk parse(std::string_view chunk) const;

  [[nodiscard]] const CsvFile& file() const { return *file_; }

 private:
  class Rows;

  /// One field, in the order of the columns.
  struct Step {
    std::uint32_t column;
    std::uint32_t field;
    /// From here on, how many columns in a row are fields in a row, of numbers with this mark.
    std::uint32_t run;
    char decimal;
  };

  void plan_steps();

  const CsvFile* file_;
  std::vector<Field> fields_;
  std::vector<ColumnReader> readers_;  ///< Per field.
  std::vector<Step> steps_;
  bool has_text_ = false;
};

}  // namespace basisfit
