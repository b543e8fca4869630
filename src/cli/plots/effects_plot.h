#pragma once

#include "model/model_set.h"
#include "report/plot/plot.h"

namespace basisfit {

/// A panel for each input and each part of two, the most important first; or a spectrum of the
/// weights, if the inputs are many and numbered. Of several fits, it shows the first few.
void plot_effects(Plot& plot, const ModelSet& models, double level);

}  // namespace basisfit
