#pragma once

#include "cli/flags/grid_flags.h"
#include "cli/tables/prediction_table.h"

namespace basisfit {

// The tables that only `predict` prints.

/// Each model's predictions on the grid that the flags describe.
void write_grid(Output& output, const Arguments& arguments, const Predictors& predictors,
                std::span<const RowStatistics> statistics);

/// How well each model predicts these rows.
void write_scores(Output& output, const TableStyle& style, const Predictors& predictors,
                  const Dataset& dataset);

/// For each value of the target in these rows, the input that gives it. The dataset has no inputs.
void write_inverse(Output& output, const TableStyle& style, const Predictor& predictor,
                   const Dataset& dataset, const std::vector<std::string>& kept);

}  // namespace basisfit
