#include "cli/plots/plot_parts.h"

namespace basisfit {

Axis axis_of(const Input& input) {
  return {input.name, input.reading == Reading::date, false, input.levels.all(), true};
}

Axis target_axis(const Schema& schema) {
  if (schema.loss->link() == Link::logit) return {"probability " + event_of(schema)};
  return {schema.target, schema.target_reading == Reading::date, schema.log_target};
}

void extend(Curve& curve, const Prediction& prediction) {
  curve.values.push_back(prediction.value);
  curve.lower.push_back(prediction.lower);
  curve.upper.push_back(prediction.upper);
}

void add_draws(std::vector<Curve>& curves, const RowStatistics& draws, const Model& model,
               const Points& points, std::size_t input) {
  if (!draws.of) return;
  const DesignBlock block = points.block(model.basis);
  const arma::mat values = draws.of(block);
  for (arma::uword k = 0; k < values.n_cols; ++k)
    curves.push_back(
        {"", block.inputs.column(input), {values.begin_col(k), values.end_col(k)}, {}, {}, true});
}

}  // namespace basisfit
