#include "model/predict/points.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace basisfit {

Points::Points(const Schema& schema, std::size_t count)
    : schema_(schema),
      derived_(schema),
      count_(count),
      width_(std::max<std::size_t>(offset_place(schema, schema.inputs.size()), 1)),
      rows_(count) {
  std::iota(rows_.begin(), rows_.end(), 0);
  std::vector<double> typical(width_);
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    const Input& input = schema.inputs[j];
    const auto commonest =
        std::ranges::max_element(input.level_weights) - input.level_weights.begin();
    typical[j] = input.is_category()
                     ? static_cast<double>(commonest)
                     : input.mean.value_or(std::midpoint(input.extent.low, input.extent.high));
    if (input.utc_offset) typical[offset_place(schema, j)] = *input.utc_offset;
  }
  derived_.apply(typical.data());
  values_.reserve(count * width_);
  for (std::size_t k = 0; k < count; ++k)
    values_.insert(values_.end(), typical.begin(), typical.end());
}

Points::Points(const Schema& schema, std::size_t input, std::span<const double> values)
    : Points(schema, values.size()) {
  set_all(input, values);
}

void Points::set_all(std::size_t input, std::span<const double> values) {
  for (std::size_t k = 0; k < values.size(); ++k) set(k, input, values[k]);
}

void Points::set(std::size_t point, std::size_t input, double value) {
  values_[point * width_ + input] = value;
  derived_.apply(&values_[point * width_]);
  values_[point * width_ + input] = value;
}

bool Points::is_defined(std::size_t point) const {
  for (std::size_t j = 0; j < schema_.inputs.size(); ++j) {
    const double value = (*this)[point][j];
    if (std::isnan(value) || (schema_.inputs[j].positive && value <= 0)) return false;
  }
  return true;
}

MixedMatrix Points::terms(const Basis& basis) const {
  std::vector<double> usable = values_;
  std::ranges::replace_if(
      usable, [](double value) { return std::isnan(value); }, 0);
  return basis.evaluate(usable, width_);
}

DesignBlock Points::block(const Basis& basis) const {
  DesignBlock block{terms(basis),
                    arma::mat(count_, 1, arma::fill::value(NAN)),
                    arma::ones(count_),
                    keys_,
                    0,
                    {values_.data(), width_, rows_}};
  if (const auto offset = offset_input(schema_)) {
    block.offsets = block.inputs.column(*offset);
    block.responses = block.targets;
  }
  return block;
}

const Input* sole_number_input(const Schema& schema) {
  const bool sole = read_inputs(schema).size() == 1 && !schema.inputs.front().is_category();
  return sole ? &schema.inputs.front() : nullptr;
}

// In Wide, so that a value such as 0.3 comes out as the double that is printed so.
std::vector<double> evenly_spaced(double from, double to, std::size_t count) {
  std::vector<double> values(count, from);
  const auto steps = static_cast<Wide>(count - 1);
  for (std::size_t k = 1; k < count; ++k) {
    const auto done = static_cast<Wide>(k);
    values[k] = static_cast<double>((from * (steps - done) + to * done) / steps);
  }
  return values;
}

}  // namespace basisfit
