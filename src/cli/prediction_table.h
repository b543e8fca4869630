#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "model/predictor.h"
#include "report/table_writer.h"
#include "survey/dataset.h"

namespace basisfit {

Flag keep_flag();
Flag interval_flag();
Flag level_flag();

double level_from(const Arguments& arguments);
std::optional<Interval> interval_from(const Arguments& arguments);

/// The rows to predict. With `marks_sets`, a column tells training rows from test rows.
struct PredictedRows {
  std::vector<const Dataset*> datasets;
  bool marks_sets = false;
};

/// The columns beside the predictions, given what was typed after --keep.
std::vector<std::string> kept_names(const Dataset& dataset, const std::vector<std::string>& keep);

/// One row for each of theirs, in order.
void write_predictions(Output& output, const TableStyle& style, const Predictor& predictor,
                       const PredictedRows& rows, const std::vector<std::string>& kept);

/// Predictions at these values of the model's only input.
void write_grid(Output& output, const TableStyle& style, const Predictor& predictor,
                const std::vector<double>& grid);

}  // namespace basisfit
