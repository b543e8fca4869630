#pragma once

#include "cli/command.h"
#include "cli/prediction_table.h"
#include "fit/fitting.h"
#include "report/plot.h"

namespace basisfit {

Flag plot_flag();

void plot_fit(Plot& plot, const Predictor& predictor, const PredictedRows& rows);
void plot_path(Plot& plot, const FitRequest& request, const Paths& paths);
/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

}  // namespace basisfit
