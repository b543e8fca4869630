#include "fit/data/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "basis/learn.h"
#include "dataset/fills.h"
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

bool has_frames(const Basis& basis) {
  return std::ranges::any_of(basis.specs(), [](const PartSpec& spec) {
    return std::ranges::any_of(
        spec.leaves(), [](const PartSpec& factor) { return factor.constants.contains("origin"); });
  });
}

}  // namespace

Views::Views(const PreparedData& data) : data_(data) {
  const Dataset& all = data.dataset();
  names_.targets = {all.schema().target};
  for (std::size_t k = 0; k < all.schema().targets.size(); ++k) {
    if (k > 0) names_.targets.push_back(all.schema().targets[k].name);
    by_target_.push_back(all.of_target(k));
  }
  if (by_target_.empty()) by_target_ = {all};
  if (all.schema().group_columns.empty()) return;

  store_.emplace(all);
  names_.group_columns = all.schema().group_columns;
  names_.groups.clear();
  for (const std::size_t k : sorted_order(store_->keys())) {
    if (store_->find(store_->keys()[k])) names_.groups.push_back(store_->keys()[k]);
  }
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

Schema Views::refilled(const Dataset& rows, std::size_t group, std::size_t target) const {
  const ModelSet* like = data_.like();
  if (like == nullptr) return with_own_fills(rows);
  Schema schema = rows.schema();
  const auto found = std::ranges::find(like->names.groups, names_.groups[group]);
  if (found == like->names.groups.end()) return schema;
  const auto& model =
      like->models[(found - like->names.groups.begin()) * names_.targets.size() + target];
  if (model == nullptr) return schema;
  for (const std::size_t j : refillable_inputs(schema))
    schema.inputs[j].fill = model->schema.inputs[j].fill;
  return schema;
}

std::optional<View> Views::of_all_targets(std::size_t group) const {
  // The model that the data are like may have filled each target's gaps with other values.
  const bool have_own_fills =
      data_.like() != nullptr && !refillable_inputs(data_.dataset().schema()).empty();
  if (names_.targets.size() == 1 || data_.each_fit_chooses() || have_own_fills) return {};
  return narrowed(data_.dataset(), group, 0, false);
}

View Views::of(std::size_t group, std::size_t target,
               const std::optional<SummarizedRows>& shared) const {
  if (names_.is_single()) return whole();
  const bool is_shared = shared && !shared->targets_with_gaps.contains(target);
  View view = narrowed(by_target_[target], group, target, !is_shared);
  if (is_shared) std::tie(view.shared, view.target) = std::pair(&*shared, target);
  return view;
}

View Views::narrowed(const Dataset& rows, std::size_t group, std::size_t target,
                     bool may_have_gaps) const {
  View view{store_ ? rows.of_group(*store_, names_.groups[group]) : rows,
            whole().bases,
            whole().requests,
            {},
            true};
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
  const bool recentres = store_ && std::ranges::any_of(view.bases, has_frames);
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

}  // namespace basisfit
