#pragma once

#include "fit/request.h"
#include "fit/results.h"
#include "summary/shards/shard.h"

namespace basisfit {

/// One Newton step of a family, from the summary of its working rows.
FitResults take_step(Shard shard, const std::string& file, FitRequest request);

}  // namespace basisfit
