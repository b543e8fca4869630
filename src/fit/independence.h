#pragma once

#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// Measures the residuals' autocorrelation where the rows have an order, and warns if the request
/// takes them to be independent and they are not. Rows without a time need an input that they are
/// `sorted_by`.
void check_independence(Fit& fit, const Dataset& rows, std::optional<std::size_t> sorted_by,
                        const FitRequest& request);

}  // namespace basisfit
