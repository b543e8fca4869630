#include "fit/data/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "basis/learn.h"
#include "dataset/fills.h"
#include "dataset/survey.h"
#include "dataset/tally.h"
#include "select/auto_parts.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// With the extents and the level weights of its own training rows.
Dataset tallied(const Dataset& dataset) {
  InputTally tally(dataset.schema());
  RowRules rules = dataset.rules();
  rules.trial_share = 1;
  dataset.with(std::move(rules)).scan({.work = [&](const Batch& batch) {
    return tally.add(batch);
  }});
  return dataset.with(tally.applied_to(dataset.schema()));
}

}  // namespace

Views::Views(const PreparedData& data, For purpose) : data_(data) {
  const Dataset& all = data.dataset();
  if (purpose == For::fit && !all.schema().group_columns.empty())
    own_level_inputs_ = whole().bases.front().only_absorbed_inputs();
  Schema schema = all.schema();
  for (const std::size_t j : own_level_inputs_)
    schema.inputs[j].level_weights = std::vector<double>();
  divide_targets(all.with(std::move(schema)));
  if (all.schema().group_columns.empty()) return;

  store_ = data.summed_groups() ? data.summed_groups() : std::make_shared<GroupedRows>(all);
  names_.group_columns = all.schema().group_columns;
  names_.groups.clear();
  std::vector<std::string> lost;
  for (const std::size_t k : sorted_order(store_->keys())) {
    if (store_->bytes(k) == 0 && store_->dropped(k) > 0)
      lost.push_back(FitNames{names_.group_columns, {store_->keys()[k]}}.name(0));
    if (store_->bytes(k) == 0) continue;
    names_.groups.push_back(store_->keys()[k]);
    stored_groups_.push_back(k);
  }
  if (purpose == For::fit && !lost.empty() && !names_.groups.empty())
    warn(fmt::format("{}: {} without a fit, as every row lacks a value or a lag: {}",
                     all.table().name(), counted(lost.size(), "group"), listed(lost, 3)));
  if (all.test_file() == nullptr) return;
  std::vector<std::string> unknown;
  for (const GroupKey& key : store_->of_test_file()->keys()) {
    if (!store_->find(key)) unknown.push_back(FitNames{names_.group_columns, {key}}.name(0));
  }
  if (unknown.empty()) return;
  warn(fmt::format("{}: no fit is scored on the {} that only it has: {}",
                   all.test_file()->table().name(), counted(unknown.size(), "group"),
                   listed(unknown, 3)));
}

void Views::divide_targets(const Dataset& all) {
  constexpr std::size_t kTargetsPerLot = 128;
  const std::size_t count = all.schema().targets.size();
  names_.targets = {all.schema().target};
  by_target_ = by_lot_ = {all};
  if (count == 0) return;
  names_.targets.clear();
  by_target_.clear();
  for (std::size_t k = 0; k < count; ++k) {
    names_.targets.push_back(all.schema().targets[k].name);
    by_target_.push_back(all.of_targets(k, 1));
  }
  const std::size_t lots = 1 + (count - 1) / std::max(kTargetsPerLot, whole().bases.front().size());
  if (lots == 1) return;
  by_lot_.clear();
  for (std::size_t k = 0; k < lots; ++k)
    by_lot_.push_back(all.of_targets(k * count / lots, (k + 1) * count / lots - k * count / lots));
  // The first pass checks the columns, so it must see them all. Each fit tells of its own gaps.
  all.keep_rows();
  Messages().capture([&] {
    all.scan({.work = [](const Batch&) { return Collect(); }, .cells = Pass::Cells::as_read});
  });
}

Views::Lot Views::lot(std::size_t number) const {
  const std::size_t targets = names_.targets.size(), lots = by_lot_.size();
  const std::size_t group = number / lots, own = number % lots, first = own * targets / lots;
  return {group, own, group * targets + first, (own + 1) * targets / lots - first};
}

// A category of one level would have no term, and so be no part of the model. It borrows another.
void Views::take_own_levels(View& view) const {
  Schema schema = with_own_levels(view.rows, own_level_inputs_);
  for (const std::size_t j : own_level_inputs_) {
    Input& input = schema.inputs[j];
    const LevelList& all = whole().rows.schema().inputs[j].levels;
    if (input.levels.size() > 1 || all.size() == 1) continue;
    input.levels = Texts{input.levels[0], all[all.number_of(input.levels[0]) == 0 ? 1 : 0]};
    input.level_weights.push_back(0);
  }
  for (Basis& basis : view.bases) basis = basis.with_levels_of(schema);
  view.rows = view.rows.with(std::move(schema));
}

const Model* Views::like(std::size_t group, std::size_t target) const {
  const ModelSet& models = *data_.like();
  const auto found = std::ranges::find(models.names.groups, names_.groups[group]);
  if (found == models.names.groups.end()) return nullptr;
  return models.models[(found - models.names.groups.begin()) * names_.targets.size() + target];
}

Schema Views::refilled(const Dataset& rows, std::size_t group, std::size_t target) const {
  if (data_.like() == nullptr) return with_own_fills(rows);
  Schema schema = rows.schema();
  const Model* model = like(group, target);
  if (model == nullptr) return schema;
  for (const std::size_t j : refillable_inputs(schema))
    schema.inputs[j].fill = model->schema.inputs[j].fill;
  return schema;
}

std::optional<SummarizedRows> Views::summary_of(std::size_t group) const {
  std::optional<SummarizedRows> rows =
      data_.group_sums()->of(stored_groups_[group], data_.dataset().schema());
  if (rows) rows->counts.dropped = store_->dropped(stored_groups_[group]);
  return rows;
}

std::optional<View> Views::of_all_targets(const Lot& lot) const {
  // The model that the data are like may have filled each target's gaps with other values.
  const bool have_own_fills =
      data_.like() != nullptr && !refillable_inputs(data_.dataset().schema()).empty();
  if (names_.targets.size() == 1 || data_.each_fit_chooses() || have_own_fills) return {};
  return narrowed(by_lot_[lot.number], lot.group, 0, false);
}

View Views::of(const Lot& lot, std::size_t fit, const std::optional<SummarizedRows>& shared) const {
  if (names_.is_single()) return whole();
  const std::size_t target = fit % names_.targets.size();
  const bool is_shared = shared && !shared->targets_with_gaps.contains(fit - lot.first_fit);
  View view = narrowed(by_target_[target], lot.group, target, !is_shared);
  if (is_shared)
    view.shared = [&shared, own = fit - lot.first_fit] { return shared->for_target(own); };
  if (data_.group_sums() != nullptr)
    view.shared = [this, group = lot.group] { return summary_of(group); };
  return view;
}

View Views::narrowed(const Dataset& rows, std::size_t group, std::size_t target,
                     bool may_have_gaps) const {
  View view{store_ ? rows.of_group(*store_, stored_groups_[group]) : rows,
            whole().bases,
            whole().requests,
            {},
            true};
  if (!own_level_inputs_.empty()) take_own_levels(view);
  const bool has_own_rows = store_ || may_have_gaps;
  if (has_own_rows && !refillable_inputs(rows.schema()).empty())
    view.rows = view.rows.with(refilled(view.rows, group, target));
  if (data_.each_fit_chooses()) {
    view.offered = tallied(view.rows);
    LearnedBases chosen =
        learn_with_given_levels(*view.offered, choose_parts(*view.offered, view.requests.front()));
    view.rows = view.rows.with(std::move(chosen.schema));
    view.bases = std::move(chosen.bases);
    return view;
  }
  // Powers are taken about the group's own middle, and its test rows need to know its levels.
  const bool recentres = store_ && std::ranges::any_of(view.bases, &Basis::has_frames);
  const bool tests_levels =
      rows.has_test_set() && std::ranges::any_of(rows.schema().inputs, &Input::is_category);
  if (recentres || (has_own_rows && tests_levels)) view.rows = tallied(view.rows);
  for (std::size_t k = 0; recentres && k < view.bases.size(); ++k)
    view.bases[k] = view.bases[k].recentred(view.rows.schema());
  return view;
}

View split_of(const View& whole, RowRules rules) {
  const Dataset& all = whole.offered ? *whole.offered : whole.rows;
  Schema unlearned = all.schema();
  for (Input& input : unlearned.inputs) input.fill.reset();
  if (rules.unseen != Unseen::baseline) rules.unseen = Unseen::average;
  const Dataset rows = all.with_own_weights().with(std::move(rules)).with(std::move(unlearned));
  const BasisRequest& request = whole.requests.front();
  LearnedBases learned =
      learn_bases(rows, {request.is_auto ? choose_parts(rows, request) : request});
  return {rows.with(std::move(learned.schema)), std::move(learned.bases), whole.requests, {}, true};
}

View fold_of(const View& whole, RowRules rules) {
  if (rules.unseen != Unseen::baseline) rules.unseen = Unseen::average;
  const Dataset rows = whole.rows.with(std::move(rules));
  // Its test rows need to know which levels it lacks.
  const bool has_levels = std::ranges::any_of(rows.schema().inputs, &Input::is_category);
  return {has_levels ? tallied(rows) : rows, whole.bases, whole.requests, {}, true};
}

}  // namespace basisfit
