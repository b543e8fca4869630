#pragma once

#include "estimate/estimator.h"
#include "select/results.h"

namespace basisfit {

/// Fills in what follows from the estimate at `statistics.lambda` and the rows it was fitted on.
void add_fit_statistics(Statistics& statistics, const Estimator& estimator,
                        const Estimate& estimate);

}  // namespace basisfit
