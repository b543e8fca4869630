#include "dataset/schema.h"

namespace basisfit {

std::vector<std::string> outside_columns(const Schema& schema, const std::string& time,
                                         bool with_lagged) {
  std::vector<std::string> columns;
  for (const Input& input : read_inputs(schema)) {
    const std::string& column = input.lag ? input.lag->column : input.column();
    if ((with_lagged || !input.lag) && column != time && column != schema.target &&
        std::ranges::count(schema.series_columns, column) + std::ranges::count(columns, column) ==
            0)
      columns.push_back(column);
  }
  return columns;
}

}  // namespace basisfit
