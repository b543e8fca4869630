#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "model/predict/points.h"
#include "model/predict/predictor.h"
#include "model/predict/predictors.h"

namespace basisfit {

/// For one target, a prediction and a row of statistics for each row of a batch.
struct PredictedBatch {
  std::vector<Prediction> predictions;
  arma::mat statistics;
};

/// Sees a batch and what is predicted of each target, on any thread. `groups` has each row's group,
/// or their count for a row that has none.
using OnPredictions = std::function<Collect(const Batch&, std::span<const PredictedBatch>,
                                            std::span<const std::size_t> groups)>;

/// One pass that predicts every row by its group's models. `statistics` is empty, or has an entry
/// per model. Messages count the predictions that are in doubt.
void predict_rows(const Dataset& dataset, const Predictors& predictors,
                  const std::vector<Field>& extra_fields, std::span<const RowStatistics> statistics,
                  const OnPredictions& visit);

/// The same for some points, which `source` names in messages. `next` returns none after the last.
void predict_points(const Predictor& predictor, const RowStatistics& statistics,
                    const std::string& source, const std::function<std::optional<Points>()>& next,
                    const std::function<void(const Points&, const PredictedBatch&)>& visit);

}  // namespace basisfit
