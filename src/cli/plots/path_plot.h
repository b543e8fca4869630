#pragma once

#include "fit/fitting.h"
#include "report/plot/plot.h"

namespace basisfit {

void plot_path(Plot& plot, const FitRequest& request, const Paths& paths);

}  // namespace basisfit
