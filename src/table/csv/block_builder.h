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
#include "table/csv/cell_index.h"
#include "table/csv/cells.h"
#include "table/csv/column_reader.h"
#include "table/csv/row_filter.h"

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
  std::uint32_t comments = 0, first_comment_line = 0;
  std::uint32_t unmet_rows = 0, undecided_rows = 0;  ///< By --where; the latter for a gap.
};

/// Gathers the rows of one chunk, however their cells were found. It holds the rules on which
/// records are rows, and on what a cell means.
class BlockBuilder {
 public:
  /// Numbers the distinct values of a category.
  struct Levels {
    std::shared_ptr<const TextIndex> known;
    TextIndex texts;
    bool has_quote = false;  ///< Then a quoted cell may look like another level than it is.

    /// Sets the value of a cell that is written just as a level that has come before.
    [[gnu::always_inline]] bool find(const Cell& cell, double& value) const {
      if (const std::uint32_t number = known ? known->find(cell.raw) : TextIndex::kAbsent;
          number != TextIndex::kAbsent) {
        value = KnownLevels::cell_of(number);
        return true;
      }
      const std::uint32_t own = texts.find(cell.raw);
      value = own;
      return own != TextIndex::kAbsent && !(cell.quoted && has_quote);
    }
  };

  BlockBuilder(const CsvFile& file, std::span<const ColumnReader> readers, const RowFilter& filter,
               std::string_view chunk);

  /// Makes room for so many rows.
  void reserve(std::size_t rows);

  /// Adds a row for this record, or returns false if it is no row, as a repeated header is not.
  bool start_row(std::string_view record, std::uint32_t line,
                 const IndexedRecord* indexed = nullptr) {
    record_ = record;
    line_ = line;
    if (!starts_as_usual(record) && !is_row()) return false;
    if (!filter_.is_empty() && !meets_conditions(indexed)) return false;
    block_.line_offsets.push_back(line);
    if (lacks_room()) grow();
    return true;
  }
  /// Adds rows for the lines from `first` on, while each is plainly a row with a cell for every
  /// name. Writes their bounds, and returns their count. Requires that there are no conditions.
  std::size_t start_usual_rows(const CellIndex& index, std::uint32_t first,
                               std::span<const std::uint32_t*> bounds);
  [[nodiscard]] std::size_t rows() const { return block_.rows(); }
  /// Where the values of a row go. After the last there is room for a vector.
  double* row(std::size_t index) { return block_.values.data() + index * block_.width; }
  /// The value of a cell; NaN if it is missing. A Fault names the row that was started last.
  double read_cell(const Cell& cell, std::size_t field);
  [[nodiscard]] const Levels& levels(std::size_t field) const { return levels_[field]; }

  /// Counts the cells of that row that are left, and refuses too many.
  void check_length(Cells cells);
  /// Tells, in the order of the rows, that one holds a NaN.
  void mark_incomplete(std::size_t row) { block_.incomplete.push_back(std::uint32_t(row)); }

  ParsedChunk finish(std::uint32_t lines) &&;

 private:
  /// Most rows start with a letter, a digit or a minus, and are told by that alone.
  [[nodiscard]] bool starts_as_usual(std::string_view record) const {
    if (record.size() < 2) return false;
    const char first = record[record[0] == '"' ? 1 : 0];
    // A table, since a branch on the sign of a number could not be predicted.
    return usual_starts_[static_cast<unsigned char>(first)] && !file_.repeats_header(record);
  }
  bool is_row();
  bool meets_conditions(const IndexedRecord* indexed);
  [[nodiscard]] bool lacks_room() const {
    return rows() * block_.width + CellIndex::kMostLanes > block_.values.size();
  }
  void grow();
  double level_of(const Cell& cell, std::size_t field);
  [[nodiscard]] std::string checked(std::string text, std::size_t field) const;
  [[noreturn]] void refuse_long_row(Cells cells) const;

  const CsvFile& file_;
  const Dialect& dialect_;
  std::span<const ColumnReader> readers_;  ///< Per field.
  const RowFilter& filter_;
  std::string_view chunk_;
  std::array<bool, 256> usual_starts_{};

  std::string_view record_;
  std::uint32_t line_ = 0;
  ParsedChunk parsed_;
  Block& block_ = parsed_.block;
  std::vector<Levels> levels_;  ///< Per field.
};

}  // namespace basisfit
