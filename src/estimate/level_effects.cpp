#include "estimate/level_effects.h"

#include <cmath>

namespace basisfit {

std::vector<double> with_levels_inserted(std::vector<double> others, const PartTerms& levels,
                                         const arma::vec& of_levels) {
  others.resize(std::max(others.size(), levels.first));
  others.insert(others.begin() + static_cast<std::ptrdiff_t>(levels.first), of_levels.begin(),
                of_levels.end());
  return others;
}

// A level's effect is its mean residual. The baseline's goes into the intercept, and is taken off
// the others.
Model with_level_effects(const Model& within, const WithinLevels& rows, const Basis& whole,
                         const PartTerms& levels) {
  const std::size_t target = rows.level_offsets.n_rows - 1;
  const auto effects_of = [&](const std::vector<double>& weights,
                              double share_of_target) -> arma::vec {
    arma::vec residual = -arma::vec(weights);
    residual.resize(target + 1);
    residual(0) = 0;
    residual(target) = share_of_target;
    return rows.level_offsets.t() * residual;
  };
  const auto completed = [&](std::vector<double> weights, const arma::vec& effects) {
    weights =
        with_levels_inserted(std::move(weights), levels, effects.tail(levels.count) - effects(0));
    weights[0] += effects(0);
    return weights;
  };
  const arma::vec zeros(levels.count, arma::fill::zeros);
  const arma::vec effects = effects_of(within.working_weights, 1);
  Model model{rows.schema,
              whole,
              within.intercept,
              completed(within.weights, effects),
              completed(within.working_weights, effects),
              with_levels_inserted(within.anchor, levels, zeros),
              within.uncertainty};
  if (!model.uncertainty) return model;

  // The first direction was the mean of all rows. Each level's own mean takes its place.
  std::vector<std::vector<double>>& directions = model.uncertainty->directions;
  for (std::vector<double>& direction : directions)
    direction = completed(direction, effects_of(direction, 0));
  arma::vec of_baseline(levels.count + 1, arma::fill::zeros);
  of_baseline(0) = 1 / std::sqrt(rows.level_weights(0));
  directions.front() = completed({}, of_baseline);
  model.uncertainty->independent = with_levels_inserted(
      std::vector(target, 0.0), levels, 1 / arma::sqrt(rows.level_weights.tail(levels.count)));
  return model;
}

}  // namespace basisfit
