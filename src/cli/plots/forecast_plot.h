#pragma once

#include "cli/tables/list.h"
#include "report/plot/plot.h"

namespace basisfit {

/// The last few horizons of the first series with the backtest's forecasts, then the forecast and
/// its band; and below them the backtest's error by lead, beside the naive forecast's.
void plot_forecast(Plot& plot, const FinishedFits& results);

/// The next steps of the first few series.
void plot_ahead(Plot& plot, const Predictors& predictors, std::size_t steps);

}  // namespace basisfit
