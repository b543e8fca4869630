#pragma once

#include "fit/data/view.h"
#include "model/model.h"
#include "summary/shards/shard.h"

namespace basisfit {

/// The summary of a family's working rows at a model, from which a fit takes one Newton step. The
/// view has that model's terms, but may have other levels in its largest category. The step starts
/// from the targets if the model records no loss.
Shard step_shard(const View& view, const Model& model);

}  // namespace basisfit
