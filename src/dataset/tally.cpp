#include "dataset/tally.h"

#include <cmath>

#include "support/vectorized.h"

namespace basisfit {
namespace {

BASISFIT_VECTORIZED void tally_row(const double* __restrict x, double weight, std::size_t count,
                                   double* __restrict low, double* __restrict high,
                                   double* __restrict weighted) {
  for (std::size_t j = 0; j < count; ++j) {
    low[j] = x[j] < low[j] ? x[j] : low[j];
    high[j] = x[j] > high[j] ? x[j] : high[j];
    weighted[j] += weight * x[j];
  }
}

}  // namespace

InputTally::Sums::Sums(std::size_t inputs)
    : low(inputs, Extent().low), high(inputs, Extent().high), weighted(inputs) {}

InputTally::InputTally(const Schema& schema) : total_(schema.inputs.size()) {
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (schema.inputs[j].is_category()) level_weights_[j].resize(schema.inputs[j].levels.size());
  }
}

Collect InputTally::add(const Batch& batch) {
  const std::size_t count = total_.low.size();
  Sums sums(count);
  std::vector<double> levels;  // Per row, its weight and then its levels.
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.keys[row].role != Role::training) continue;
    const double weight = batch.weight(row);
    sums.weight += weight;
    tally_row(batch.inputs(row), weight, count, sums.low.data(), sums.high.data(),
              sums.weighted.data());
    if (!level_weights_.empty()) levels.push_back(weight);
    for (const auto& entry : level_weights_) levels.push_back(batch.inputs(row)[entry.first]);
  }
  return [this, count, sums = std::move(sums), levels = std::move(levels)] {
    total_.weight += sums.weight;
    for (std::size_t j = 0; j < count; ++j) {
      total_.low[j] = std::min(total_.low[j], sums.low[j]);
      total_.high[j] = std::max(total_.high[j], sums.high[j]);
      total_.weighted[j] += sums.weighted[j];
    }
    for (auto cell = levels.begin(); cell != levels.end();) {
      const double weight = *cell++;
      for (auto& entry : level_weights_) entry.second[static_cast<std::size_t>(*cell++)] += weight;
    }
  };
}

Schema InputTally::applied_to(Schema schema) const {
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    Input& input = schema.inputs[j];
    input.extent = {total_.low[j], total_.high[j]};
    const double mean = total_.weighted[j] / total_.weight;
    input.mean.reset();
    if (input.is_category()) {
      input.level_weights = level_weights_.at(j);
    } else if (std::isfinite(mean)) {
      input.mean = std::clamp(mean, input.extent.low, input.extent.high);
    }
  }
  return schema;
}

void pool_tallies(Schema& schema, double weight, const Schema& other, double other_weight) {
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    Input& ours = schema.inputs[j];
    const Input& theirs = other.inputs[j];
    ours.extent.include(theirs.extent);
    if (ours.mean && theirs.mean) {
      ours.mean = std::lerp(*ours.mean, *theirs.mean, other_weight / (weight + other_weight));
    } else {
      ours.mean.reset();
    }
    if (ours.level_weights.size() != theirs.level_weights.size()) ours.level_weights.clear();
    for (std::size_t level = 0; level < ours.level_weights.size(); ++level) {
      ours.level_weights[level] += theirs.level_weights[level];
    }
  }
}

}  // namespace basisfit
