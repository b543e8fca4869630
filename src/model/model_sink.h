#pragma once

#include <functional>
#include <span>
#include <vector>
#include "model/model_set.h"
#include "table/table.h"

namespace basisfit {

/// Where the models of a run go, some at a time, so that they need not all be held.
struct ModelSink {
  /// Takes those from the fit `first` on, which are null if they failed. It is called on any
  /// thread, and what it returns in the order of the fits.  The models may be gone by then.
  std::function<Collect(std::size_t first, std::span<const Model* const> models)> take;
  std::function<void()> finish;
};

/// How many of a set's models to give at once: enough to be worth a task, and few enough to stay in
/// the cache.
std::size_t models_at_once(const ModelSet& set);

/// Gives it the first `count` models.
void pour(const ModelSet& set, std::size_t count, const ModelSink& sink);

/// Gives it all of them, and finishes it.
void pour(const ModelSet& set, const ModelSink& sink);

/// One that passes everything on to each of these.
ModelSink joined(std::vector<ModelSink> sinks);

}  // namespace basisfit
