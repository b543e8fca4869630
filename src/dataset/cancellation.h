#pragma once

#include "dataset/schema.h"

namespace basisfit {

/// Per input, how many times the rounding error of its own size it carries. That is 1 unless it is
/// an expression in which something cancels, as in 1000.4 − 1000.1. Requires the inputs' extents.
std::vector<double> cancellation_by_input(const Schema& schema);

}  // namespace basisfit
