#include "dataset/cancellation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "dataset/derived_inputs.h"

namespace basisfit {

// The median of three points counts, since any one may lie near a pole.
std::vector<double> cancellation_by_input(const Schema& schema) {
  std::vector<double> low, middle, high, ratios(schema.inputs.size(), 1);
  for (const Input& input : schema.inputs) {
    low.push_back(input.extent.low);
    middle.push_back(input.mean.value_or(input.extent.low));
    high.push_back(input.extent.high);
  }
  for (std::vector<double>* point : {&low, &middle, &high})
    point->resize(offset_place(schema, schema.inputs.size()));
  const DerivedInputs derived(schema);
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    const Input& input = schema.inputs[j];
    if (!input.is_derived() || input.is_category()) continue;
    const auto error_at = [&](const std::vector<double>& point) {
      return std::fmin(derived[j].error_at(point.data()), HUGE_VAL);
    };
    std::array errors{error_at(low), error_at(middle), error_at(high)};
    std::ranges::sort(errors);
    const double ratio = errors[1] / std::max(std::abs(low[j]), std::abs(high[j]));
    if (std::isfinite(ratio)) ratios[j] = std::max(ratio, 1.0);
  }
  return ratios;
}

}  // namespace basisfit
