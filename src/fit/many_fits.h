#pragma once

#include "fit/data/views.h"
#include "fit/search.h"
#include "model/model_set.h"
#include "summary/shards/shard_set.h"

namespace basisfit {

/// The results of a run, which has one fit unless there are groups or several targets.
struct ManyFits {
  FitNames names;
  std::vector<std::shared_ptr<const FitResults>> results;  ///< Null for a fit that failed.

  /// Requires that the request wanted a fit.
  [[nodiscard]] ModelSet models() const;
};

// A group whose fit fails does not stop the others. Messages that several fits share are told once,
// with a count.
ManyFits fit_each(const Views& views, const FitRequest& request, const std::string& file);
ManyFits fit_each(ShardSet summaries, const FitRequest& request, const std::string& file);

}  // namespace basisfit
