#include "dataset/fills.h"

#include <algorithm>
#include <cmath>

#include "dataset/derived_inputs.h"
#include "support/precise.h"

namespace basisfit {

std::vector<std::size_t> refillable_inputs(const Schema& schema) {
  std::vector<std::size_t> inputs;
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    const Input& input = schema.inputs[j];
    if (input.is_derived() && input.is_category()) {
      for (const std::size_t operand : input.expression->inputs()) std::erase(inputs, operand);
    } else if (input.fill && !input.is_category() && !input.is_derived()) {
      inputs.push_back(j);
    }
  }
  return inputs;
}

Schema with_own_fills(const Dataset& dataset) {
  const std::vector<std::size_t> inputs = refillable_inputs(dataset.schema());
  std::vector<Wide> sums(inputs.size()), weights(inputs.size());
  const auto add = [&](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.keys[row].role != Role::training) continue;
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        const Wide value = batch.block->row(row)[inputs[k]];
        if (std::isnan(value)) continue;
        sums[k] += batch.weight(row) * value;
        weights[k] += batch.weight(row);
      }
    }
  };
  dataset.scan(
      {.work = [&](const Batch& batch) -> Collect { return [&add, batch] { add(batch); }; },
       .cells = Pass::Cells::as_read});
  Schema schema = dataset.schema();
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (weights[k] > 0) schema.inputs[inputs[k]].fill = static_cast<double>(sums[k] / weights[k]);
  }
  return schema;
}

void refill(const Schema& schema, std::span<const std::size_t> refillable, const double* read,
            double* encoded) {
  if (std::ranges::none_of(refillable, [&](std::size_t j) { return std::isnan(read[j]); })) return;
  for (const std::size_t j : refillable) {
    if (std::isnan(read[j])) encoded[j] = schema.inputs[j].fill.value_or(NAN);
  }
  const DerivedInputs derived(schema);
  for (std::size_t j = read_inputs(schema).size(); j < schema.inputs.size(); ++j) {
    if (!schema.inputs[j].is_category()) encoded[j] = derived[j].at(encoded);
  }
}

}  // namespace basisfit
