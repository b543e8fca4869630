#pragma once

#include "fit/fit.h"
#include "fit/request.h"

namespace basisfit {

/// Measures the residuals' autocorrelation where the rows have an order, and warns if the request
/// takes them to be independent and they are not. Rows without a time are read only if `is_small`.
void check_independence(Fit& fit, const Dataset& rows, bool is_small, const FitRequest& request,
                        Messages& messages);

}  // namespace basisfit
