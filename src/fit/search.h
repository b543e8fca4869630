#pragma once

#include <string>

#include "fit/data/summarized_data.h"
#include "fit/results.h"

namespace basisfit {

// Scores every basis at every λ, chooses, and fits the choice.

FitResults search(const View& view, const FitRequest& request);

FitResults search(Shard shard, const std::string& file, const FitRequest& request);

}  // namespace basisfit
