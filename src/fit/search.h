#pragma once

#include <string>

#include "fit/data/summarized_data.h"
#include "fit/results.h"

namespace basisfit {

// Least squares on rows whose weights and targets are given: scores every basis at every λ,
// chooses, and fits the choice. The loss only matters to the splits.

FitResults search(const View& view, const FitRequest& request);

FitResults search(Shard shard, const std::string& file, const FitRequest& request);

}  // namespace basisfit
