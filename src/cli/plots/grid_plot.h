#pragma once

#include "cli/flags/arguments.h"
#include "model/predict/predictors.h"
#include "model/questions/averages.h"
#include "report/plot/plot.h"

namespace basisfit {

/// Along the grid's first input, with a curve for each combination of the others.
void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors,
               std::span<const RowStatistics> draws);
/// The same for the means over some rows.
void plot_averages(Plot& plot, const Arguments& arguments, const ModelSet& models,
                   const std::vector<std::optional<Averages>>& averages,
                   const std::optional<std::string>& slope_by);

}  // namespace basisfit
