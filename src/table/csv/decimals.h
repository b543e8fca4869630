#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "table/csv/cell_index.h"

namespace basisfit {

/// Converts the cells of an indexed chunk, as many at once as a vector has lanes. A cell such as
/// -12.345, quoted or not, of up to 20 digits, becomes the nearest double. Any other becomes NaN,
/// and so do a few that are hard to round or lie at the very start of the chunk.
class DecimalReader {
 public:
  /// If `reads_ahead`, the cells that follow those asked for are converted with them, whatever
  /// their columns. That fills the vectors, and pays if most columns are wanted.
  DecimalReader(const CellIndex& index, bool reads_ahead)
      : index_(index), reads_ahead_(reads_ahead) {}

  /// The values of `count` cells from `column` on. They last until the next call.
  std::span<const double> read(const IndexedRecord& record, std::size_t column, std::size_t count,
                               char decimal) {
    const std::uint32_t* const first = record.bounds + column;
    if (decimal != decimal_ || first < first_ || first + count > last_)
      convert(record.chunk, first, count, decimal);
    return {values_.data() + (first - first_), count};
  }

 private:
  void convert(const char* chunk, const std::uint32_t* first, std::size_t count, char decimal);

  const CellIndex& index_;
  bool reads_ahead_;
  // The cells between these bounds have been converted, with this mark.
  const std::uint32_t* first_ = nullptr;
  const std::uint32_t* last_ = nullptr;
  char decimal_ = 0;
  std::vector<double> values_;
};

}  // namespace basisfit
