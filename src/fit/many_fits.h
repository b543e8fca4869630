#pragma once

#include "fit/data/views.h"
#include "fit/search.h"
#include "model/model_set.h"
#include "model/model_sink.h"
#include "summary/shards/shard_set.h"

namespace basisfit {

/// The results of a run, which has one fit unless there are groups or several targets.
struct ManyFits {
  FitNames names;
  // Null for a fit that failed.
  std::vector<std::shared_ptr<const Model>> models;  ///< Also if the request wanted no fit.
  /// Also if the request wanted nothing but the model, as there may be very many.
  std::vector<std::shared_ptr<const FitResults>> results;
};

/// Gets the first few models of a run of many groups. All then go to the sink that it returns, and
/// no others are kept. The caller finishes the sink.
using StartSink = std::function<ModelSink(const ModelSet&)>;

// A group whose fit fails does not stop the others. Messages that several fits share are told once,
// with a count.
ManyFits fit_each(const Views& views, const FitRequest& request, const std::string& file,
                  const StartSink& start_sink = {});
ManyFits fit_each(ShardSet summaries, const FitRequest& request, const std::string& file);

}  // namespace basisfit
