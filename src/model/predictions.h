#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "model/predictor.h"

namespace basisfit {

/// Numbers that are worked out for each row beside its prediction, such as its leverage.
struct RowStatistics {
  std::vector<std::string> names = {};
  /// A column for each name. Any thread may call it.
  std::function<arma::mat(const DesignBlock&)> of = {};
};

/// Sees a batch, with a prediction and a row of statistics for each of its rows, on any thread.
using OnPredictions =
    std::function<Collect(const Batch&, std::span<const Prediction>, const arma::mat&)>;

/// One pass that predicts every row. Messages count the predictions that are in doubt.
void predict_rows(const Dataset& dataset, const Predictor& predictor,
                  const std::vector<Field>& extra_fields, const RowStatistics& statistics,
                  const OnPredictions& visit);

/// Predicts at these values of the model's only input, a run of them at a time.
void predict_grid(const Predictor& predictor, std::span<const double> grid, const std::string& flag,
                  const std::function<void(double, const Prediction&)>& visit);

/// What a warning says of `rows`, which do not keep to a dependence.
std::string broken_dependence(const std::string& rows, const Model& model,
                              const Dependence& dependence);

}  // namespace basisfit
