#pragma once

#include "fit/many_fits.h"
#include "report/plot/plot.h"

namespace basisfit {

/// A panel for each of a few steps of a path, with the rows and the fit. Of groups with one input,
/// it has each group's curve and their mean. Requires the path's models.
void plot_path_fits(Plot& plot, const FitRequest& request, const ManyFits& fits,
                    const Dataset& dataset);

}  // namespace basisfit
