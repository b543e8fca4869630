#include "table/csv/row_filter.h"

#include <cmath>

#include "support/text.h"

namespace basisfit {

// Text comes first, since a row that it leaves out may have words among the numbers.
void RowFilter::add(Comparison comparison, ColumnReader reader) {
  const auto place = reader.field().is_text() ? tests_.begin() : tests_.end();
  tests_.emplace(place, std::move(comparison), std::move(reader));
}

RowFilter::Verdict RowFilter::judge(std::string_view record, const IndexedRecord* indexed,
                                    std::uint32_t line) const {
  Verdict verdict = Verdict::meets;
  for (const auto& [comparison, reader] : tests_) {
    const CsvFile& file = reader.file();
    const std::size_t column = reader.field().column;
    const Cell cell = indexed != nullptr && column < indexed->cells
                          ? indexed->cell(column)
                          : cell_at(record, column, file.dialect().delimiter);
    if (reader.field().is_text() && !file.missing().has_as_text(cell.bare())) {
      if (!comparison.holds(composed(Cell{cell.bare(), cell.quoted}.text()))) return Verdict::fails;
    } else if (const double value = reader.value(cell.bare(), line); std::isnan(value)) {
      verdict = Verdict::lacks_value;
    } else if (!comparison.holds(value)) {
      return Verdict::fails;
    }
  }
  return verdict;
}

}  // namespace basisfit
