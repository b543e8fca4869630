#pragma once

#include "cli/tables/prediction_table.h"
#include "report/plot/plot.h"

namespace basisfit {

constexpr std::size_t kMostFitPanels = 6;

/// If there is an `influence`, its last column picks the rows that are labelled; or, if that is
/// their robust weight, those that are marked. Of several fits, the first few get a panel each.
void plot_fit(Plot& plot, const Predictors& predictors, const PredictedRows& rows,
              const RowStatistics& influence = {});

/// Along the grid's first input, with a curve for each combination of the others.
void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors);

/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

Axis axis_of(const Input& input);

}  // namespace basisfit
