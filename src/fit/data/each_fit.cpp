#include "fit/data/each_fit.h"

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

Dataset one_target_of(const Dataset& all, std::size_t target) {
  RowRules rules = all.rules();
  rules.has_other_targets = true;
  return {all.table(), for_target(all.schema(), target), std::move(rules)};
}

/// With the extents and the level weights of its own training rows.
Schema tallied(const Dataset& dataset) {
  InputTally tally(dataset.schema());
  RowRules rules = dataset.rules();
  rules.trial_share = 1;
  dataset.with(dataset.schema(), std::move(rules)).scan({.work = [&](const Batch& batch) {
    return tally.add(batch);
  }});
  return tally.applied_to(dataset.schema());
}

bool has_frames(const Basis& basis) {
  return std::ranges::any_of(basis.specs(), [](const PartSpec& spec) {
    return std::ranges::any_of(
        spec.leaves(), [](const PartSpec& factor) { return factor.constants.contains("origin"); });
  });
}

}  // namespace

EachFit::EachFit(const PreparedData& data) : data_(data) {
  const Schema& schema = data.dataset().schema();
  names_.targets = {schema.target};
  for (std::size_t k = 0; k < schema.targets.size(); ++k) {
    if (k > 0) names_.targets.push_back(schema.targets[k].name);
    by_target_.push_back({one_target_of(data.dataset(), k), {}});
    if (data.test_file() != nullptr)
      by_target_.back().test_file.emplace(one_target_of(*data.test_file(), k));
  }
  if (schema.group_columns.empty()) return;
  store_.emplace(data.dataset());
  names_.group_columns = schema.group_columns;
  names_.groups.clear();
  for (const std::size_t k : sorted_order(store_->keys())) {
    if (store_->find(store_->keys()[k])) names_.groups.push_back(store_->keys()[k]);
  }
  if (data.test_file() == nullptr) return;
  test_store_.emplace(*data.test_file());
  std::vector<std::string> unknown;
  for (const GroupKey& key : test_store_->keys()) {
    if (!store_->find(key)) unknown.push_back(FitNames{names_.group_columns, {key}}.name(0));
  }
  if (unknown.empty()) return;
  warn(fmt::format("{}: no fit is scored on the {} that only it has: {}",
                   data.test_file()->table().name(), counted(unknown.size(), "group"),
                   listed(unknown, 3)));
}

Schema EachFit::refilled(const Dataset& rows, std::size_t group, std::size_t target) const {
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

// The model of --like may have filled each target's gaps with other values.
bool EachFit::targets_share_terms() const {
  return names_.targets.size() > 1 && !data_.each_fit_chooses() &&
         (data_.like() == nullptr || refillable_inputs(data_.dataset().schema()).empty());
}

void EachFit::with_rows(std::size_t group, std::optional<std::size_t> target, bool has_gaps,
                        const std::function<void(FitRows)>& visit) const {
  const FitRows whole = data_.rows();
  if (names_.is_single()) return visit(whole);
  const Views* own = target && !by_target_.empty() ? &by_target_[*target] : nullptr;
  const Dataset& training = own != nullptr ? own->training : whole.dataset;
  const Dataset* test_file = own != nullptr && own->test_file ? &*own->test_file : whole.test_file;

  std::optional<Dataset> rows, test;
  if (store_) {
    const GroupKey& key = names_.groups[group];
    rows.emplace(training.of_group(*store_, store_->find(key).value()));
    if (const auto found = test_store_ ? test_store_->find(key) : std::nullopt)
      test.emplace(test_file->of_group(*test_store_, *found));
  } else {
    rows.emplace(training);
    if (test_file != nullptr) test.emplace(*test_file);
  }
  const auto use = [&](const Schema& schema) {
    rows.emplace(Dataset(*rows).with(schema, training.rules()));
    if (test) test.emplace(Dataset(*test).with(schema, test_file->rules()));
  };
  if ((store_ || has_gaps) && !refillable_inputs(training.schema()).empty())
    use(refilled(*rows, group, target.value_or(0)));

  if (data_.each_fit_chooses()) {
    use(tallied(*rows));
    const Dataset offered = *rows;
    LearnedBases chosen =
        learn_with_given_levels(offered, choose_parts(offered, whole.requests.front()));
    use(chosen.schema);
    return visit(
        {*rows, test ? &*test : nullptr, std::move(chosen.bases), whole.requests, &offered, true});
  }

  std::vector<Basis> bases = whole.bases;
  // Powers are taken about the group's own middle, and its test rows need to know its levels.
  const bool tests_levels =
      whole.has_test_set() && std::ranges::any_of(training.schema().inputs, &Input::is_category);
  const bool recentres = store_ && std::ranges::any_of(bases, has_frames);
  if (recentres || (tests_levels && (store_ || has_gaps))) {
    const Schema schema = tallied(*rows);
    for (std::size_t k = 0; recentres && k < bases.size(); ++k)
      bases[k] = bases[k].recentred(schema);
    use(schema);
  }
  visit({*rows, test ? &*test : nullptr, std::move(bases), whole.requests, nullptr, true});
}

}  // namespace basisfit
