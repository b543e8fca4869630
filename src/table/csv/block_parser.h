#pragma once

#include <string_view>
#include <vector>

#include "table/csv/block_builder.h"
#include "table/csv/cell_index.h"
#include "table/csv/column_reader.h"
#include "table/csv/csv_file.h"
#include "table/csv/field_step.h"

namespace basisfit {

/// Turns the chunks of one file into blocks. Any thread may use it.
class BlockParser {
 public:
  /// `readers` has one per field of the blocks.
  BlockParser(const CsvFile& file, std::vector<ColumnReader> readers, RowFilter filter = {});

  // These give the same result. They throw a Fault at the first cell or row that is wrong, or
  // NeedsWholeFile.

  /// Any chunk, a record and a cell at a time.
  [[nodiscard]] ParsedChunk parse(std::string_view chunk) const;
  /// A chunk whose cells have been found already, which is several times as fast.
  [[nodiscard]] ParsedChunk parse(std::string_view chunk, const CellIndex& index) const;

  [[nodiscard]] const CsvFile& file() const { return *file_; }
  [[nodiscard]] const RowFilter& filter() const { return filter_; }

 private:
  [[nodiscard]] ParsedChunk parse_by_fields(std::string_view chunk, const CellIndex& index) const;
  void read_row(std::string_view record, BlockBuilder& builder) const;

  const CsvFile* file_;
  std::vector<ColumnReader> readers_;
  RowFilter filter_;
  std::vector<FieldStep> steps_;
};

}  // namespace basisfit
