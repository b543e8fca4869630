#pragma once

#include "cli/flags/arguments.h"
#include "model/predict/predictors.h"
#include "report/plot/plot.h"

namespace basisfit {

/// Along the grid's first input, with a curve for each combination of the others.
void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors,
               std::span<const RowStatistics> draws);
/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

}  // namespace basisfit
