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

/// Sees some rows of one fit and their predictions, on any thread.
using OnPredictedBlock =
    std::function<Collect(std::size_t fit, const DesignBlock&, std::span<const Prediction>)>;

/// The same pass, for what needs the rows' terms. It leaves out the rows of new groups that take
/// the average of the others.
void predict_blocks(const Dataset& dataset, const Predictors& predictors,
                    const OnPredictedBlock& visit);

/// The same for some points, which `source` names in messages. `next` returns none after the last.
void predict_points(const Predictor& predictor, const RowStatistics& statistics,
                    const std::string& source, const std::function<std::optional<Points>()>& next,
                    const std::function<void(const Points&, const PredictedBatch&)>& visit);

}  // namespace basisfit
