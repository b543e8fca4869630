#include "dataset/derived_inputs.h"

#include <fmt/format.h>

#include <cmath>

namespace basisfit {
namespace {

void add_offsets(Expression& expression, const Schema& schema, bool is_in_calendar) {
  if (is_in_calendar && expression.input != Expression::kNoInput &&
      schema.inputs[expression.input].utc_offset) {
    expression = Expression::of(
        "+", {expression, Expression::of_input(offset_place(schema, expression.input))});
    return;
  }
  for (Expression& operand : expression.operands)
    add_offsets(operand, schema, is_in_calendar || expression.operation->takes_dates());
}

/// A test for a level becomes one for each number that stands for it. A gap stays a gap.
void number_levels(Expression& expression, const DerivedInputs::TextsOf& texts_of) {
  for (Expression& operand : expression.operands) number_levels(operand, texts_of);
  if (!expression.level) return;
  const Expression cell = Expression::of_input(expression.input);
  const Texts& texts = texts_of(expression.input);
  Expression test = Expression::of("<", {cell, Expression::constant(0)});
  for (std::size_t k = 0; k < texts.size(); ++k) {
    if (level_key(texts[k]) != level_key(*expression.level)) continue;
    test = Expression::of(
        "+", {test, Expression::of("==", {cell, Expression::constant(static_cast<double>(k))})});
  }
  expression = std::move(test);
}

}  // namespace

Expression with_clocks(Expression expression, const Schema& schema) {
  add_offsets(expression, schema, false);
  return expression;
}

// Adding 0 turns −0 into 0.
std::string level_of_value(double value) { return fmt::to_string(value + 0.0); }

DerivedInputs::DerivedInputs(const Schema& schema, const TextsOf& texts_of) : schema_(schema) {
  const TextsOf levels_of = [&](std::size_t input) -> const Texts& {
    return schema.inputs[input].levels.all();
  };
  for (std::size_t j = read_inputs(schema).size(); j < schema.inputs.size(); ++j)
    number_levels(bound_[j] = with_clocks(*schema.inputs[j].expression, schema),
                  texts_of ? texts_of : levels_of);
}

void DerivedInputs::apply(double* row) const {
  for (const auto& entry : bound_) apply(row, entry.first);
}

void DerivedInputs::apply(double* row, std::size_t j) const {
  const Input& input = schema_.inputs[j];
  row[j] = bound_.at(j).at(row);
  if (!input.is_category()) return;
  const auto level = std::ranges::find(input.levels, level_of_value(row[j]));
  row[j] = level == input.levels.end() ? NAN : static_cast<double>(level - input.levels.begin());
}

}  // namespace basisfit
