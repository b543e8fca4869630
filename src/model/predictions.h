#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "model/predictor.h"

namespace basisfit {

/// Sees a batch and a prediction for each of its rows, on any thread.
using OnPredictions = std::function<Collect(const Batch&, std::span<const Prediction>)>;

/// One pass that predicts every row. A note counts those outside the training range.
void predict_rows(const Dataset& dataset, const Predictor& predictor,
                  const std::vector<Field>& extra_fields, const OnPredictions& visit);

/// The model's only input, or null if it has several, none or a category.
const Input* sole_number_input(const Schema& schema);

/// `count` evenly spaced values, both ends included.
std::vector<double> evenly_spaced(double from, double to, std::size_t count);

}  // namespace basisfit
