#pragma once

#include "fit/data/view.h"
#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// Minimizes the request's loss on a view. All that the fit has to say is in its results.
FitResults minimize_loss(const View& view, const FitRequest& request);

}  // namespace basisfit
