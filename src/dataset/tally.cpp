#include "dataset/tally.h"

#include <array>
#include <cmath>
#include <numeric>

#include "support/vectorized.h"

namespace basisfit {
namespace {

/// Several rows at a time spare most loads and stores of the sums.
template <std::size_t Rows>
[[gnu::always_inline]] inline void tally_some(const Batch& batch, const std::uint32_t* rows,
                                              const double* weights, std::size_t count,
                                              double* __restrict low, double* __restrict high,
                                              double* __restrict weighted) {
  std::array<const double*, Rows> x;
  for (std::size_t i = 0; i < Rows; ++i) x[i] = batch.inputs(rows[i]);
  for (std::size_t j = 0; j < count; ++j) {
    double least = low[j], most = high[j], sum = weighted[j];
    for (std::size_t i = 0; i < Rows; ++i) {
      least = x[i][j] < least ? x[i][j] : least;
      most = x[i][j] > most ? x[i][j] : most;
      sum += weights[i] * x[i][j];
    }
    low[j] = least;
    high[j] = most;
    weighted[j] = sum;
  }
}

}  // namespace

BASISFIT_VECTORIZED void tally_rows(const Batch& batch, std::span<const std::uint32_t> rows,
                                    const double* weights, std::size_t count, double* low,
                                    double* high, double* weighted) {
  constexpr std::size_t kAtOnce = 4;
  std::size_t i = 0;
  for (; i + kAtOnce <= rows.size(); i += kAtOnce)
    tally_some<kAtOnce>(batch, &rows[i], weights + i, count, low, high, weighted);
  for (; i < rows.size(); ++i)
    tally_some<1>(batch, &rows[i], weights + i, count, low, high, weighted);
}

InputTally::Sums::Sums(std::size_t inputs, std::size_t followed)
    : low(inputs, Extent().low), high(inputs, Extent().high), weighted(inputs), trends(followed) {}

InputTally::InputTally(const Schema& schema, bool finds_sorting)
    : total_(schema.inputs.size(), finds_sorting ? read_inputs(schema).size() : 0) {
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (schema.inputs[j].is_category()) level_weights_[j].resize(schema.inputs[j].levels.size());
  }
}

Collect InputTally::add(const Batch& batch) {
  const std::size_t count = total_.low.size();
  Sums sums(count, total_.trends.size());
  const std::vector<std::uint32_t> rows = batch.training_rows();
  std::vector<double> weights(rows.size());
  batch.copy_weights(rows, weights.data());
  sums.weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  tally_rows(batch, rows, weights.data(), count, sums.low.data(), sums.high.data(),
             sums.weighted.data());
  for (std::size_t j = 0; j < total_.trends.size(); ++j) {
    for (std::size_t i = 0; i < rows.size() && !sums.trends[j].has_turned(); ++i)
      sums.trends[j].add(batch.inputs(rows[i])[j]);
  }
  std::vector<std::uint32_t> levels(level_weights_.size() * rows.size());  // Input by input.
  auto next = levels.begin();
  for (const auto& entry : level_weights_) {
    for (const std::uint32_t row : rows)
      *next++ = static_cast<std::uint32_t>(batch.inputs(row)[entry.first]);
  }
  return [this, count, sums = std::move(sums), levels = std::move(levels),
          weights = std::move(weights)] {
    total_.weight += sums.weight;
    for (std::size_t j = 0; j < count; ++j) {
      total_.low[j] = std::min(total_.low[j], sums.low[j]);
      total_.high[j] = std::max(total_.high[j], sums.high[j]);
      total_.weighted[j] += sums.weighted[j];
    }
    for (std::size_t j = 0; j < sums.trends.size(); ++j) total_.trends[j].add(sums.trends[j]);
    auto level = levels.begin();
    for (auto& entry : level_weights_) {
      for (const double weight : weights) entry.second[*level++] += weight;
    }
  };
}

void set_tally(Input& input, Extent extent, double mean) {
  input.extent = extent;
  input.mean.reset();
  if (!input.is_category() && std::isfinite(mean))
    input.mean = std::clamp(mean, extent.low, extent.high);
}

Schema InputTally::applied_to(Schema schema) const {
  for (std::size_t j = 0; j < schema.inputs.size(); ++j)
    set_tally(schema.inputs[j], {total_.low[j], total_.high[j]},
              total_.weighted[j] / total_.weight);
  for (const auto& [j, weights] : level_weights_) schema.inputs[j].level_weights = weights;
  return schema;
}

std::optional<std::size_t> sorting_input(std::span<const Trend> trends, const Schema& schema) {
  for (std::size_t j = 0; j < trends.size(); ++j) {
    if (!schema.inputs[j].is_category() && trends[j].rises != trends[j].falls) return j;
  }
  return {};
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
