#pragma once

#include "cli/tables/prediction_table.h"
#include "report/plot/plot.h"

namespace basisfit {

/// If there is an `influence`, its last column picks the rows that are labelled.
void plot_fit(Plot& plot, const Predictor& predictor, const PredictedRows& rows,
              const RowStatistics& influence = {});

/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

Axis axis_of(const Input& input);

}  // namespace basisfit
