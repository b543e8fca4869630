#pragma once

#include "basis/request.h"
#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// The formula is left out unless the request wants the model's parts.
/// `basis` is what the basis was learned from, or null if it came from a summary.
FitRecord record_of(const Fit& fit, const FitRequest& request, const BasisRequest* basis);

}  // namespace basisfit
