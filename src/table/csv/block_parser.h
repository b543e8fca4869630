#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "table/csv/block_builder.h"
#include "table/csv/cell_index.h"
#include "table/csv/column_reader.h"
#include "table/csv/csv_file.h"
#include "table/csv/decimals.h"

namespace basisfit {

/// Turns the chunks of one file into blocks. Any thread may use it.
class BlockParser {
 public:
  /// `readers` has one per field of the blocks.
  BlockParser(const CsvFile& file, std::vector<ColumnReader> readers);

  // These give the same result. They throw a Fault at the first cell or row that is wrong, or
  // NeedsWholeFile.

  /// Any chunk, a record and a cell at a time.
  [[nodiscard]] ParsedChunk parse(std::string_view chunk) const;
  /// A chunk whose cells have been found already, which is several times as fast.
  [[nodiscard]] ParsedChunk parse(std::string_view chunk, const CellIndex& index) const;

  [[nodiscard]] const CsvFile& file() const { return *file_; }

 private:
  /// One field, in the order of the columns.
  struct Step {
    std::uint32_t column;
    std::uint32_t field;
    /// From here on, how many columns in a row are fields in a row, of bare numbers with this mark.
    std::uint32_t run;
    char decimal;
    bool is_category;
    std::uint32_t skimmed;  ///< Likewise, how many are skimmed.
  };

  void read_row(std::string_view record, double* row, BlockBuilder& builder) const;
  void read_row(const IndexedRecord& record, double* row, DecimalReader& decimals,
                BlockBuilder& builder) const;
  double read_declined(const Cell& cell, std::size_t field, BlockBuilder& builder) const;

  const CsvFile* file_;
  std::vector<ColumnReader> readers_;
  std::vector<Step> steps_;
  bool is_mostly_numbers_ =
      false;  ///< Half the columns or more are in runs, with one decimal mark.
};

}  // namespace basisfit
