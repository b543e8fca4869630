#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/tables/list.h"
#include "dataset/dataset.h"
#include "model/predict/predictions.h"
#include "model/predict/predictor.h"
#include "report/tables/table_writer.h"

namespace basisfit {
namespace flag {
inline const Flag kKeep{"--keep", "A,B", "Columns beside the predictions, or none", {}, true};
}  // namespace flag

/// The rows to predict. With `marks_sets`, a column tells training rows from test rows.
struct PredictedRows {
  std::vector<const Dataset*> datasets;
  bool marks_sets = false;
};

/// The training rows of a fit, and its test rows. Requires its data.
PredictedRows rows_of(const FinishedFits& results);

/// Per fit. Each is empty under the squared loss.
std::vector<RowStatistics> robust_weights_of(const FinishedFits& results);

inline bool keeps_nothing(const std::vector<std::string>& keep) {
  return keep == std::vector<std::string>{"none"};
}

/// The columns beside the predictions, given what was typed after --keep.
std::vector<std::string> kept_names(const Dataset& dataset, const std::vector<std::string>& keep);

/// Those columns, to be read as they are written.
std::vector<Field> kept_fields(const Dataset& dataset, const std::vector<std::string>& kept);
/// The same for a fit's own rows.
std::vector<std::string> kept_in_fit(const FinishedFits& results);

/// One row for each of theirs, in order. `statistics` is empty, or has an entry per model.
void write_predictions(Output& output, const TableStyle& style, const Predictors& predictors,
                       const PredictedRows& rows, const std::vector<std::string>& kept,
                       std::span<const RowStatistics> statistics = {});

/// `kept`, and then `own`. A kept column gives way to one of those that has its name.
std::vector<std::string> header_beside(std::vector<std::string> kept,
                                       const std::vector<std::string>& own);

/// The value of an input as people write it: a number, a date or a level.
void add_value(RowBatch& row, const Input& input, double value, double utc_offset = 0);

/// The same for some inputs of a point.
void add_values(RowBatch& row, const Schema& schema, std::span<const std::size_t> inputs,
                const double* point);

}  // namespace basisfit
