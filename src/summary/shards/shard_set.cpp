#include "summary/shards/shard_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "dataset/fills.h"
#include "support/text.h"

namespace basisfit {

void SetMerger::add(ShardSet set, const std::string& file) {
  const auto is_empty = [](const Shard& shard) { return shard.folds.empty(); };
  if (set.names.is_single() && is_empty(set.shards.front()))
    return of_empty_.add(std::move(set.shards.front()), file);
  if (!names_) {
    names_ = set.names;
    first_file_ = file;
  }
  const std::size_t targets = names_->targets.size();
  if (set.names.group_columns != names_->group_columns ||
      (set.names.targets != names_->targets && targets + set.names.targets.size() > 2)) {
    throw Error(
        fmt::format("{} and {} differ in {} or in their targets", first_file_, file, option::kBy),
        fmt::format("summarize every shard with the same flags, or with {} MODEL", option::kLike));
  }
  const auto filled = std::ranges::find_if_not(set.shards, is_empty);
  const Schema schema = filled == set.shards.end() ? Schema() : filled->schema;
  if (!marks_) marks_ = schema;
  pool_notations(*marks_, schema, file);  // Also where no two files share a group.
  for (std::size_t k = 0; k < set.shards.size(); ++k) {
    const GroupKey& group = set.names.groups[k / targets];
    std::vector<std::string> keys = values_of(group);
    for (std::size_t c = 0; c < keys.size(); ++c)
      keys[c] = schema.key_of(set.names.group_columns[c], keys[c]);
    std::vector<Merger>& mergers =
        groups_[groups_.contains(group)
                    ? group
                    : spellings_.try_emplace(key_of(keys), group).first->second];
    mergers.resize(targets);
    mergers[k % targets].add(std::move(set.shards[k]), file);
  }
}

ShardSet SetMerger::take() {
  if (!names_) return {FitNames(), {of_empty_.take()}};
  std::vector<GroupKey> keys;
  keys.reserve(groups_.size());
  for (const auto& entry : groups_) keys.push_back(entry.first);
  ShardSet set{*names_, {}};
  set.names.groups.clear();
  for (const std::size_t k : sorted_order(keys)) {
    set.names.groups.push_back(keys[k]);
    for (Merger& merger : groups_.at(keys[k])) set.shards.push_back(merger.take());
  }
  if (set.names.is_single()) set.shards.front().rows_dropped += of_empty_.take().rows_dropped;
  // All fits have the same terms, also those of groups that no two files share.
  const auto first =
      std::ranges::find_if(set.shards, [](const Shard& shard) { return !shard.folds.empty(); });
  const auto is_another = [&](const Shard& shard) {
    return !shard.folds.empty() && &shard != &*first;
  };
  // The first gathers the levels of all, and then hands them to each.
  for (Shard& shard : set.shards) {
    if (is_another(shard)) unite_levels(*first, shard);
  }
  for (Shard& shard : set.shards) {
    if (!is_another(shard)) continue;
    unite_levels(*first, shard);
    // Each fit has its own target and fills.
    Schema comparable = shard.schema;
    comparable.target = first->schema.target;
    comparable.target_notation = first->schema.target_notation;
    for (const std::size_t j : refillable_inputs(comparable)) {
      if (j < first->schema.inputs.size()) comparable.inputs[j].fill = first->schema.inputs[j].fill;
    }
    require_same_terms({"one group", first->schema, first->basis},
                       {"another", comparable, shard.basis});
  }
  return set;
}

void share_fingerprint(ShardSet& set) {
  std::uint64_t all = 0;
  for (const Shard& shard : set.shards)
    all = 31 * all + (shard.fingerprints.empty() ? 0 : shard.fingerprints.front());
  for (Shard& shard : set.shards) std::ranges::fill(shard.fingerprints, all);
}

}  // namespace basisfit
