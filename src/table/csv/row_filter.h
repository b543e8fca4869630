#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "table/comparison.h"
#include "table/csv/cell_index.h"
#include "table/csv/column_reader.h"

namespace basisfit {

/// The conditions of --where, on the records of one file. Any thread may use it.
class RowFilter {
 public:
  enum class Verdict {
    meets,
    fails,
    lacks_value  ///< It fails only because a cell is missing.
  };

  void add(Comparison comparison, ColumnReader reader);
  [[nodiscard]] bool is_empty() const { return tests_.empty(); }

  /// A cell that does not fit its column is a Fault on `line`. `indexed` may be null.
  [[nodiscard]] Verdict judge(std::string_view record, const IndexedRecord* indexed,
                              std::uint32_t line) const;

 private:
  std::vector<std::pair<Comparison, ColumnReader>> tests_;
};

}  // namespace basisfit
