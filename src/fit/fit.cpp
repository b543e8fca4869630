#include "fit/fit.h"

#include <memory>

#include "inference/influence.h"

namespace basisfit {

RowStatistics influence_of(const Fit& fit) {
  Model model = fit.model;
  if (fit.classical) model.uncertainty = fit.classical;
  const auto influence = std::make_shared<Influence>(std::move(model), fit.statistics);
  return {{"leverage", "studentized", "cooks_distance"},
          [influence](const DesignBlock& block) { return influence->of(block); }};
}

}  // namespace basisfit
