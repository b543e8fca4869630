#include "fit/data/step_shard.h"

#include <zlib.h>

#include <cfloat>
#include "inference/loss_sums.h"
#include "inference/residuals.h"
#include "linalg/triangle.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

/// The same predictor for rows with the levels of `schema`. A level that it has not seen adds 0.
Model with_levels(const Model& model, const Schema& schema) {
  std::vector<PartSpec> specs = model.basis.specs();
  Model other{schema, {}, model.intercept, {}, {model.working_weights[0]}, {0}, {}};
  for (const PartTerms& part : model.basis.boundaries()) {
    PartSpec& spec = specs[part.spec];
    const std::size_t input = spec.inputs.front();
    const LevelList &known = model.schema.inputs[input].levels,
                    &levels = schema.inputs[input].levels;
    const bool is_renumbered = spec.is_category() && known != levels;
    for (std::size_t j = part.first; j < part.first + part.count; ++j) {
      if (is_renumbered) other.working_weights[0] -= model.working_weights[j] * model.anchor[j];
      if (is_renumbered) continue;
      other.working_weights.push_back(model.working_weights[j]);
      other.anchor.push_back(model.anchor[j]);
    }
    if (!is_renumbered) continue;
    const auto first = static_cast<double>(spec.whole("first"));
    for (const std::string& level : levels) {
      const double place = known.number_of(level) - first;
      other.working_weights.push_back(
          place >= 0 ? model.working_weights[part.first + static_cast<std::size_t>(place)] : 0);
      other.anchor.push_back(0);
    }
    spec.constants["first"] = {0};
    spec.constants["levels"] = {static_cast<double>(levels.size())};
  }
  other.anchor.push_back(model.anchor.back());
  other.basis = Basis(schema, std::move(specs), model.basis.zscores());
  return other;
}

/// 0 if the model has none, as after a step that went astray.
double recorded_loss(const Model& model) {
  if (!model.record) return 0;
  const auto loss =
      std::ranges::find(model.record->statistics, "loss", &FitRecord::Statistic::name);
  return loss == model.record->statistics.end()
             ? 0
             : std::max(static_cast<double>(loss->value), DBL_MIN);
}

/// The working rows of a first round, which need no weights.
Dataset from_targets(const Dataset& rows) {
  const auto mean = static_cast<double>(sum_targets(rows).mean);
  return with_first_working_rows(rows, rows.schema().loss->family->end_of(mean) == 0 ? mean : 0.5);
}

}  // namespace

Shard step_shard(const View& view, const Model& model) {
  const Model start = with_levels(model, view.rows.schema());
  view.rows.keep_rows();
  const double earlier_loss = recorded_loss(model);
  SummarizedRows rows =
      summarize(earlier_loss > 0 ? with_working_rows(view.rows, start) : from_targets(view.rows),
                view.bases, {});
  const LossSums sums = sum_losses(view.rows, Role::training, {&start, 1}).front();
  const Wide squares =
      sum_over_rows(view.rows, start.basis, Wide{0}, [&](Wide& sum, const DesignBlock& block) {
        sum += std::pow(Wide{length(WeightedResiduals(start, block).residuals)}, 2);
      });
  const std::span weights(model.working_weights);
  const StepStart sums_at_start{
      crc32_z(0, reinterpret_cast<const Bytef*>(weights.data()), weights.size_bytes()),
      static_cast<double>(sums.weight),
      static_cast<double>(sums.loss),
      static_cast<double>(squares),
      rows.counts.has_inner_targets,
      earlier_loss};
  Shard shard = shard_of(view.rows, view.bases.front(), std::move(rows));
  shard.start = sums_at_start;
  return shard;
}

}  // namespace basisfit
