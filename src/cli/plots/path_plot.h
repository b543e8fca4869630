#pragma once

#include "fit/many_fits.h"
#include "fit/search.h"
#include "report/plot/plot.h"

namespace basisfit {

void plot_path(Plot& plot, const FitRequest& request, const ManyFits& fits);

}  // namespace basisfit
