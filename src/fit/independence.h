#pragma once

#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// Measures the residuals' autocorrelation where the rows have an order. If they are a series whose
/// errors must allow for it, this returns the covariance that does. Rows without a time get advice,
/// if there is an input that they are `sorted_by`.
std::optional<SandwichRequest> check_independence(Fit& fit, const Dataset& rows,
                                                  std::optional<std::size_t> sorted_by,
                                                  const FitRequest& request);

}  // namespace basisfit
