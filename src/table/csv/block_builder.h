#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text_index.h"
#include "table/block.h"
#include "table/csv/cells.h"
#include "table/csv/column_reader.h"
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

/// Gathers the rows of one chunk, however their cells were found. It holds the rules on which
/// records are rows, and on what a cell means.
class BlockBuilder {
 public:
  BlockBuilder(const CsvFile& file, std::span<const ColumnReader> readers, std::string_view chunk);

  /// Makes room for so many rows.
  void reserve(std::size_t rows);

  /// Adds a row for this record, or returns false if it is no row, as a repeated header is not.
  bool start_row(std::string_view record, std::uint32_t line);
  /// Where the values of that row go.
  double* row() { return block_.values.data() + (block_.rows() - 1) * block_.width; }
  /// The value of a cell of that row; NaN if it is missing.
  double read_cell(const Cell& cell, std::size_t field);
  /// The same for a category. Most cells are written just as a level that has come before.
  double read_level(const Cell& cell, std::size_t field) {
    const Levels& levels = levels_[field];
    const std::uint32_t known = levels.texts.find(cell.raw);
    return known == TextIndex::kAbsent || (cell.quoted && levels.has_quote) ? level_of(cell, field)
                                                                            : known;
  }
  /// Counts the cells of that row that are left, and refuses too many.
  void check_length(Cells cells);
  /// Tells that the row holds a NaN.
  void mark_incomplete() { block_.incomplete.push_back(std::uint32_t(block_.rows() - 1)); }

  ParsedChunk finish(std::uint32_t lines) &&;

 private:
  /// Numbers the distinct values of a category.
  struct Levels {
    TextIndex texts;
    bool has_quote = false;  ///< Then a quoted cell may look like another level than it is.
  };

  bool is_row();
  double level_of(const Cell& cell, std::size_t field);
  [[nodiscard]] std::string checked(std::string text, std::size_t field) const;
  [[noreturn]] void refuse_long_row(Cells cells) const;
  [[nodiscard]] std::optional<std::size_t> first_labelled_total() const;

  const CsvFile& file_;
  const Dialect& dialect_;
  std::span<const ColumnReader> readers_;  ///< Per field.
  std::string_view chunk_;

  std::string_view record_;
  std::uint32_t line_ = 0;
  ParsedChunk parsed_;
  Block& block_ = parsed_.block;
  std::array<std::string_view, TotalsCheck::kLastRows> last_records_;  ///< A ring.
  std::vector<Levels> levels_;                                         ///< Per field.
};

}  // namespace basisfit
