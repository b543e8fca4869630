#include "dataset/schema.h"

namespace basisfit {

std::vector<std::string> outside_columns(const Schema& schema, const std::string& time,
                                         bool with_lagged) {
  std::vector<std::string> columns;
  for (const Input& input : read_inputs(schema)) {
    const std::string& column = input.origin();
    if ((with_lagged || !input.lag) && column != time && column != schema.target &&
        std::ranges::count(schema.series_columns, column) + std::ranges::count(columns, column) ==
            0)
      columns.push_back(column);
  }
  return columns;
}

std::vector<std::size_t> keep_inputs(Schema& schema, std::vector<std::size_t> kept) {
  std::vector<Input> all = std::exchange(schema.inputs, {});
  std::ranges::stable_sort(
      kept, {}, [&](std::size_t j) { return std::pair(all[j].is_derived(), all[j].is_offset); });
  std::vector<std::size_t> numbers(all.size());
  for (const std::size_t j : kept) {
    numbers[j] = schema.inputs.size();
    Input& input = schema.inputs.emplace_back(std::move(all[j]));
    if (input.is_derived())
      input.expression = std::make_shared<Expression>(input.expression->renumbered(numbers));
  }
  return numbers;
}

std::vector<std::size_t> with_operands(const Schema& schema, const std::set<std::size_t>& inputs) {
  std::set<std::size_t> all = inputs;
  for (const std::size_t j : inputs) {
    if (schema.inputs[j].is_derived())
      std::ranges::copy(schema.inputs[j].expression->inputs(), std::inserter(all, all.end()));
  }
  return {all.begin(), all.end()};
}

}  // namespace basisfit
