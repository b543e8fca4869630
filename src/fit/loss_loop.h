#pragma once

#include "fit/fitting.h"

namespace basisfit {

/// Fits by least squares, gives the rows the weights that the loss asks for, and repeats until they
/// settle. The squared loss takes one round.
FitResults minimize_loss(const FitRows& data, const FitRequest& request);

}  // namespace basisfit
