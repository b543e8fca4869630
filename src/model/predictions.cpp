#include "model/predictions.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The rows that lie outside the training range, and an input in which the first one does.
struct Outside {
  std::uint64_t rows = 0;
  const Input* example = nullptr;

  void add(const Outside& more) {
    rows += more.rows;
    if (example == nullptr) example = more.example;
  }
};

const Input* input_out_of_range(const Schema& schema, const double* values) {
  for (const Input& input : schema.inputs) {
    const double value = *values++;
    if ((value < input.extent.low || value > input.extent.high) && !input.is_category()) {
      return &input;
    }
  }
  return nullptr;
}

}  // namespace

void predict_rows(const Dataset& dataset, const Predictor& predictor,
                  const std::vector<Field>& extra_fields, const OnPredictions& visit) {
  const Phase phase("predict");
  Outside total;
  const auto work = [&](const Batch& batch) -> Collect {
    std::vector<Prediction> predictions(batch.rows());
    Outside outside;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      predictions[row] = predictor(batch.inputs(row));
      if (std::isnan(predictions[row].value)) continue;
      if (const Input* input = input_out_of_range(predictor.model().schema, batch.inputs(row))) {
        outside.add({1, input});
      }
    }
    return [&total, outside, collect = visit(batch, predictions)] {
      total.add(outside);
      collect();
    };
  };
  dataset.scan({.work = work, .extra_fields = extra_fields});
  if (total.rows == 0) return;
  note(fmt::format("{}: {} outside the range of the training rows, first in {}",
                   dataset.table().name(), counted(total.rows, "row"),
                   in_quotes(total.example->name)));
}

const Input* sole_number_input(const Schema& schema) {
  const bool sole = schema.inputs.size() == 1 && !schema.inputs.front().is_category();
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
