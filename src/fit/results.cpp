#include "fit/results.h"

#include <memory>

#include "inference/influence.h"

namespace basisfit {

RowStatistics influence_of(const Fit& fit) {
  Model model = fit.model;
  if (fit.classical) model.uncertainty = fit.classical;
  const auto influence = std::make_shared<Influence>(std::move(model), fit.statistics);
  const auto of = [influence, robust = fit.robust_weights.of](DesignBlock block) {
    if (robust) block.weights %= robust(block);
    return influence->of(block);
  };
  return joined(fit.robust_weights, {{"leverage", "studentized", "cooks_distance"}, of});
}

void leave_out_uncertainty(Fit& fit) {
  fit.model.uncertainty.reset();
  std::ranges::fill(fit.std_errors, NAN);
  if (fit.statistics.f_statistic) fit.statistics.f_statistic = fit.statistics.f_p_value = NAN;
}

const HeldOutPrediction* held_out_of(const Fit& fit, const Block& block, std::size_t row) {
  const auto found = fit.held_out.find({block.file, block.line(row)});
  return found == fit.held_out.end() ? nullptr : &found->second;
}

}  // namespace basisfit
