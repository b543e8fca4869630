#include "fit/level_bands.h"

#include <algorithm>

#include "dataset/survey.h"
#include "fit/losses/minimize_loss.h"
#include "fit/side_by_side.h"

namespace basisfit {
namespace {

/// The inputs of the model's categories, the largest first. Only some of them `admit_new` levels as
/// a matter of course.
std::vector<std::size_t> categories_of(const Model& model, bool admit_new) {
  std::vector<std::size_t> inputs;
  for (const PartSpec& part : model.basis.specs()) {
    const bool suits = part.is_category() && (!admit_new || part.is_absorbed() || part.is_shrunk());
    if (suits && !model.schema.inputs[part.inputs.front()].is_derived())
      inputs.push_back(part.inputs.front());
  }
  std::ranges::stable_sort(inputs, std::greater(),
                           [&](std::size_t j) { return model.schema.inputs[j].levels.size(); });
  return inputs;
}

}  // namespace

void add_band_for_other_levels(Fit& fit, View view, const FitRequest& request) {
  RowRules rules = view.rows.rules();
  if (rules.time_column) return;
  const std::optional<std::size_t> fold = view.rows.field_map().fold;
  std::optional<std::size_t> held_out_whole;
  for (const std::size_t input : categories_of(fit.model, false)) {
    if (fold && !held_out_whole && !constant_within(view.rows, input, {*fold}).empty())
      held_out_whole = input;
  }
  if (!held_out_whole) {
    const std::vector<std::size_t> inputs = categories_of(fit.model, true);
    if (inputs.empty() || view.offered) return;
    rules.fold_input = inputs.front();
  }
  rules.fold_column.reset();
  rules.folds = kDefaultFolds;
  view.rows = view.rows.with(rules);
  view.shared = nullptr;

  FitRequest again = request.only_model({fit.statistics.lambda});
  again.search.cross_validate = true;
  again.inference.interval = request.inference.interval;
  std::optional<ConformalErrors> other;
  Attempt().run([&] {
    other = minimize_loss(view, again).fit->model.conformal;
  });  // There may be too few levels.
  if (!other) return;
  if (held_out_whole) std::swap(other, fit.model.conformal);
  fit.model.conformal_of_new = {held_out_whole ? *held_out_whole : *rules.fold_input,
                                std::move(*other)};
}

}  // namespace basisfit
