#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "table/csv/block_builder.h"
#include "table/csv/cell_index.h"
#include "table/csv/field_step.h"

namespace basisfit {

/// Consecutive rows of an indexed chunk that have a cell for each name. They are read field by
/// field, which fills the vectors and makes branches predictable. So a Fault from here need not be
/// the chunk's first, and does not know its line.
class RegularRows {
 public:
  RegularRows(const char* chunk, std::size_t lines, std::span<const FieldStep> steps,
              const MissingWords& missing, BlockBuilder& builder);

  /// Takes the row that the builder has just started. It may be read at once, with those before it.
  void add(const IndexedRecord& record) {
    if (count_ == 0) first_row_ = builder_.rows() - 1;
    bounds_[count_++] = record.bounds;
    if (count_ == bounds_.size()) read();
  }
  /// Starts and takes some usual rows from this line on. Returns how many.
  std::size_t add_usual(const CellIndex& index, std::uint32_t line);
  /// Reads the rows that are waiting.
  void read();

 private:
  void read_numbers(const FieldStep& step);
  void read_declined(const FieldStep& step, double* value);
  void read_levels(const FieldStep& step);
  void note_gap(std::size_t row) {
    has_gap_[row] = 1;
    has_gaps_ = true;
  }
  void read_one(std::size_t row, const FieldStep& step);
  [[nodiscard]] Cell cell(std::size_t row, std::size_t column) const {
    return IndexedRecord{chunk_, bounds_[row], column + 1}.cell(column);
  }

  const char* chunk_;
  std::span<const FieldStep> steps_;
  const MissingWords& missing_;
  BlockBuilder& builder_;

  std::size_t first_row_ = 0, count_ = 0;
  bool has_gaps_ = false;
  // Per row.
  std::vector<const std::uint32_t*> bounds_;
  std::vector<std::uint32_t> has_gap_;
  // Per cell of one run of numbers, row by row.
  std::vector<std::uint32_t> before_, ends_;
  std::vector<double> numbers_;
};

}  // namespace basisfit
