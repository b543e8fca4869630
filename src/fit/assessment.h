#pragma once

#include "fit/data/summarized_data.h"
#include "fit/results.h"
#include "inference/first_stages.h"
#include "support/messages.h"

namespace basisfit {

/// Adds what follows from a finished fit, mostly by another pass over its rows: robust standard
/// errors, tests of the whole model, the residuals' autocorrelation, and scores on the test set.
void assess(Fit& fit, const Totals& totals, const Singletons& singletons,
            const SummarizedData& data, const FitRequest& request, FirstStages* first_stages);

/// Adds the scores of the test set, by a pass over it.
void score_test_set(Fit& fit, const Dataset& rows, std::optional<Interval> interval);

}  // namespace basisfit
