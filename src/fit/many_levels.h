#pragma once

#include "fit/fitting.h"

namespace basisfit {

/// Least squares with a category of over a thousand levels, through the levels' means. Returns
/// nothing if the request is not of that kind, or needs all the terms' cross products.
std::optional<FitResults> fit_many_levels(const PreparedData& data, const FitRequest& request);

}  // namespace basisfit
