#pragma once

#include "fit/fitting.h"

namespace basisfit {

/// Fits by Huber's loss: again and again, each time with row weights from the last residuals.
FitResults fit_robustly(const FitRows& data, const FitRequest& request);

}  // namespace basisfit
