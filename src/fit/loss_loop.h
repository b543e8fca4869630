#pragma once

#include "fit/data/view.h"
#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// The one loop: fits by least squares, gives the rows the weights and targets that the loss asks
/// for, and repeats until they settle. The squared loss takes one round. All that the fit has to
/// say is in its results.
FitResults minimize_loss(const View& view, const FitRequest& request);

}  // namespace basisfit
