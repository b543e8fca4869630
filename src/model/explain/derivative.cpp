#include "model/explain/derivative.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/model_code.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

struct Differentiator {
  const Schema& schema;
  std::size_t by;
  const double* row;

  [[nodiscard]] ValueAndSlope at(const Code& code) const {
    ValueAndSlope total;
    const auto add = [&](const Code& operand, double share) {
      const ValueAndSlope one = at(operand);
      total = {total.value + share * one.value, total.slope + share * one.slope};
    };
    switch (code->kind) {
      case Code::Kind::constant:
        return {code->value, 0};
      case Code::Kind::input:
        return {row[code->input], code->input == by ? 1.0 : 0.0};
      case Code::Kind::operation: {
        const ValueAndSlope a = at(code->operands[0]),
                            b = code->operands.size() > 1 ? at(code->operands[1]) : ValueAndSlope();
        const double value = code->operation->apply(a.value, b.value);
        return {value, a.slope == 0 && b.slope == 0 ? 0 : code->operation->slope(a, b, value)};
      }
      case Code::Kind::sum:
        for (const Code& operand : code->operands) add(operand, 1);
        return total;
      case Code::Kind::by_value:
        return at(
            code->operands[1 + std::ranges::upper_bound(code->bounds, at(code->operands[0]).value) -
                           code->bounds.begin()]);
      case Code::Kind::spline: {
        const ValueAndSlope x = at(code->operands[0]);
        const auto& [start, length, c] = *std::prev(std::ranges::upper_bound(
            code->pieces.begin() + 1, code->pieces.end(), x.value, {}, &Code::Piece::start));
        const double t = (x.value - start) / length;
        return {c[0] + t * (c[1] + t * (c[2] + t * c[3])),
                (c[1] + t * (2 * c[2] + t * 3 * c[3])) / length * x.slope};
      }
      case Code::Kind::by_level:
        break;
    }
    const Input& input = schema.inputs[code->input];
    if (row[code->input] < input.new_level())
      return at(code->operands[static_cast<std::size_t>(row[code->input])]);
    const double weight = std::reduce(input.level_weights.begin(), input.level_weights.end());
    for (std::size_t k = 0; k < input.level_weights.size() && !input.takes_new_levels; ++k)
      add(code->operands[k], input.level_weights[k] / weight);
    return total;
  }
};

}  // namespace

RowStatistics derivative_by(const Model& model, const std::string& column) {
  std::vector<std::string> numbers;
  std::optional<std::size_t> by;
  for (const Input& input : read_inputs(model.schema)) {
    if (input.is_category()) continue;
    numbers.push_back(input.name);
    if (input.name == column || (!by && folded(input.name) == folded(column)))
      by = &input - model.schema.inputs.data();
  }
  if (!by) {
    throw UsageError(fmt::format("{}: {} is not a numeric input of the model", option::kDerivative,
                                 in_quotes(column)),
                     numbers.empty() ? "it has none" : "those are " + listed(numbers));
  }
  return {{"derivative"}, [&model, by, code = code_of(model)](const DesignBlock& block) {
            arma::mat slopes(block.inputs.size(), 1);
            for (std::size_t i = 0; i < slopes.n_rows; ++i)
              slopes[i] =
                  Differentiator{model.schema, *by,
                                 block.inputs.values + block.inputs.rows[i] * block.inputs.stride}
                      .at(code)
                      .slope;
            return slopes;
          }};
}

}  // namespace basisfit
