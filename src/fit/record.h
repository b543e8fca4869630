#pragma once

#include "fit/fit.h"
#include "fit/request.h"

namespace basisfit {

/// The formula is left out unless the request wants the model's parts.
FitRecord record_of(const Fit& fit, const FitRequest& request);

}  // namespace basisfit
