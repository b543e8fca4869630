#pragma once

#include "basis/basis.h"
#include "report/plot/plot.h"

namespace basisfit {

/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

}  // namespace basisfit
