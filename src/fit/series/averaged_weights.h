#pragma once

#include "estimate/objective.h"
#include "fit/data/view.h"

namespace basisfit {

/// Fits some thirty small models of a series, which differ in their lags, seasons and trend. The
/// result fixes the weights of those lags and of the trend at their mean over the models that do
/// best in a backtest of the view's training rows. Such a mean forecasts better than the best one
/// does.
std::vector<Bounds> averaged_weights(const View& view, const AveragedTerms& terms);

}  // namespace basisfit
