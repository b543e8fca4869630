#pragma once

#include <span>
#include <string>
#include <vector>
#include "model/model_set.h"
#include "report/plot/plot.h"

namespace basisfit {

/// The weights of the first few fits in these files, with intervals at `level`. The terms of a
/// category whose levels are numbers lie along those numbers, with its baseline at 0.
void plot_weights(Plot& plot, std::span<const ModelSet> sets, const std::vector<std::string>& files,
                  double level);

}  // namespace basisfit
