#pragma once

#include <map>

#include "dataset/fit_names.h"
#include "summary/shards/shard.h"

namespace basisfit {

/// What a summary file holds: a shard for each fit. Those that have no rows are empty.
struct ShardSet {
  FitNames names;
  std::vector<Shard> shards = std::vector<Shard>(1);
};

/// Adds sets up, one at a time. Their groups may differ.
class SetMerger {
 public:
  void add(ShardSet set, const std::string& file);
  ShardSet take();

 private:
  std::optional<FitNames> names_;
  std::optional<Schema> marks_;  ///< The decimal marks of all files.
  std::map<GroupKey, GroupKey>
      spellings_;  ///< The first of each group, by what its spellings share.
  std::string first_file_;
  std::map<GroupKey, std::vector<Merger>> groups_;
  Merger of_empty_;  ///< Files without rows, which may still have dropped some.
};

/// Makes each shard's fingerprint that of the whole set, since two sets may well agree in a tiny
/// group.
void share_fingerprint(ShardSet& set);

}  // namespace basisfit
