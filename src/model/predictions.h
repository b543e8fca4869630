#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "model/predictor.h"

namespace basisfit {

/// Sees a batch and a prediction for each of its rows, on any thread.
using OnPredictions = std::function<Collect(const Batch&, std::span<const Prediction>)>;

/// One pass that predicts every row. Messages count the predictions that are in doubt.
void predict_rows(const Dataset& dataset, const Predictor& predictor,
                  const std::vector<Field>& extra_fields, const OnPredictions& visit);

/// Predicts at these values of the model's only input, a run of them at a time.
void predict_grid(const Predictor& predictor, std::span<const double> grid,
                  const std::function<void(double, const Prediction&)>& visit);

/// What a warning says of `rows`, which do not keep to a dependence.
std::string broken_dependence(const std::string& rows, const Model& model,
                              const Dependence& dependence);

/// The model's only input, or null if it has several, none or a category.
const Input* sole_number_input(const Schema& schema);

/// `count` evenly spaced values, both ends included.
std::vector<double> evenly_spaced(double from, double to, std::size_t count);

}  // namespace basisfit
