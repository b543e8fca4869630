#pragma once

#include "cli/tables/prediction_table.h"
#include "fit/fitting.h"
#include "report/plot/plot.h"

namespace basisfit {

void plot_fit(Plot& plot, const Predictor& predictor, const PredictedRows& rows);
void plot_path(Plot& plot, const FitRequest& request, const Paths& paths);
/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

}  // namespace basisfit
