#pragma once

#include "fit/results.h"
#include "fit/validation.h"

namespace basisfit {

/// Adds what follows from the held-out predictions at the fit's λ, by a pass: `cv_mae`, `cv_auc`,
/// the naive forecast's error and, with `keeps_rows`, the predictions themselves.
void add_held_out_scores(Fit& fit, Validation& validation, const SummarizedData& data,
                         bool keeps_rows);

}  // namespace basisfit
