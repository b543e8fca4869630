#pragma once

#include "fit/data/view.h"
#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// Minimizes the loss on a view, with as many terms in its smooths as they need. All that the fit
/// has to say is in its results.
FitResults fit(const View& view, const FitRequest& asked);

}  // namespace basisfit
