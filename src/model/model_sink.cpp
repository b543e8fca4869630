#include "model/model_sink.h"

#include <algorithm>
#include "table/pipeline.h"

namespace basisfit {

std::size_t models_at_once(const ModelSet& set) {
  constexpr std::size_t kFewestStretches = 64, kWeightsAtOnce = 96;
  return 1 + std::min(set.models.size() / kFewestStretches,
                      kWeightsAtOnce / set.first().weights.size());
}

void pour(const ModelSet& set, std::size_t count, const ModelSink& sink) {
  work_in_order(count, models_at_once(set), [&](std::size_t first, std::size_t end) {
    std::vector<const Model*> models(end - first);
    for (std::size_t fit = first; fit < end; ++fit) models[fit - first] = set.models[fit];
    return sink.take(first, models);
  });
}

void pour(const ModelSet& set, const ModelSink& sink) {
  pour(set, set.models.size(), sink);
  sink.finish();
}

ModelSink joined(std::vector<ModelSink> sinks) {
  const auto all = std::make_shared<const std::vector<ModelSink>>(std::move(sinks));
  const auto take = [all](std::size_t first, std::span<const Model* const> models) -> Collect {
    std::vector<Collect> each;
    each.reserve(all->size());
    for (const ModelSink& sink : *all) each.push_back(sink.take(first, models));
    return [in_turn = std::move(each)] {
      for (const Collect& collect : in_turn) collect();
    };
  };
  return {take, [all] {
            for (const ModelSink& sink : *all) sink.finish();
          }};
}

}  // namespace basisfit
