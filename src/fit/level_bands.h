#pragma once

#include "fit/data/view.h"
#include "fit/request.h"
#include "fit/results.h"

namespace basisfit {

/// A row of a level that the fit has seen is predicted better than one of a new level. Folds that
/// hold whole levels out measure only the second error, and other folds only the first. This gives
/// a model with conformal errors of one kind those of the other too, from folds of that other kind.
void add_band_for_other_levels(Fit& fit, View view, const FitRequest& request);

}  // namespace basisfit
