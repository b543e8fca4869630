#include "summary/shards/shard_set.h"

#include <fmt/format.h>

#include <algorithm>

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
    throw Error(fmt::format("{} and {} differ in --by or in their targets", first_file_, file),
                "summarize every shard with the same flags, or with --like MODEL");
  }
  for (std::size_t k = 0; k < set.shards.size(); ++k) {
    std::vector<Merger>& mergers = groups_[set.names.groups[k / targets]];
    mergers.resize(targets);
    mergers[k % targets].add(std::move(set.shards[k]), file);
  }
}

ShardSet SetMerger::take() {
  if (!names_) return {{}, {of_empty_.take()}};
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
  for (const bool is_united : {false, true}) {
    for (Shard& shard : set.shards) {
      if (shard.folds.empty() || &shard == &*first) continue;
      unite_levels(*first, shard);
      Schema same_target = is_united ? shard.schema : Schema();
      same_target.target = first->schema.target;
      same_target.target_notation = first->schema.target_notation;
      if (is_united)
        require_same_terms({"one group", first->schema, first->basis},
                           {"another", same_target, shard.basis});
    }
  }
  return set;
}

void share_fingerprint(ShardSet& set) {
  std::uint64_t all = 0;
  for (const Shard& shard : set.shards)
    all = 31 * all + (shard.parts.empty() ? 0 : shard.parts.front());
  for (Shard& shard : set.shards) std::ranges::fill(shard.parts, all);
}

}  // namespace basisfit
