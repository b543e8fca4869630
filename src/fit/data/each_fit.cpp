#include "fit/data/each_fit.h"

#include <fmt/format.h>

#include <algorithm>

#include "dataset/tally.h"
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

void EachFit::with_rows(std::size_t group, std::optional<std::size_t> target,
                        const std::function<void(FitRows)>& visit) const {
  const FitRows whole = data_.rows();
  const Views* own = target && !by_target_.empty() ? &by_target_[*target] : nullptr;
  const Dataset& training = own != nullptr ? own->training : whole.dataset;
  const Dataset* test_file = own != nullptr && own->test_file ? &*own->test_file : whole.test_file;
  if (!store_)
    return visit(
        {training, test_file, whole.bases, whole.requests, whole.all_inputs, !names_.is_single()});

  const GroupKey& key = names_.groups[group];
  std::optional<Dataset> rows = training.of_group(*store_, store_->find(key).value()), test;
  if (const auto found = test_store_ ? test_store_->find(key) : std::nullopt)
    test.emplace(test_file->of_group(*test_store_, *found));
  std::vector<Basis> bases = whole.bases;
  // Powers are taken about the group's own middle, and its test rows need to know its levels.
  const bool tests_levels =
      whole.has_test_set() && std::ranges::any_of(training.schema().inputs, &Input::is_category);
  if (tests_levels || std::ranges::any_of(bases, has_frames)) {
    const Schema schema = tallied(*rows);
    for (Basis& basis : bases) basis = basis.recentred(schema);
    rows.emplace(Dataset(*rows).with(schema, training.rules()));
    if (test) test.emplace(Dataset(*test).with(schema, test_file->rules()));
  }
  visit({*rows, test ? &*test : nullptr, std::move(bases), whole.requests, nullptr, true});
}

}  // namespace basisfit
