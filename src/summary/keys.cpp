#include "summary/keys.h"

#include <algorithm>
#include <iterator>

namespace basisfit {

bool KeySet::contains(Key key) const {
  return (std::ranges::upper_bound(bounds_, key) - bounds_.begin()) % 2 == 1;
}

KeySet KeySet::where_other_is(bool wanted, const KeySet& other) const {
  std::vector<Key> changes;
  std::ranges::merge(bounds_, other.bounds_, std::back_inserter(changes));
  KeySet result;
  for (const Key key : changes) {
    const bool is_in = contains(key) && other.contains(key) == wanted;
    if (is_in != (result.bounds_.size() % 2 == 1)) result.bounds_.push_back(key);
  }
  return result;
}

std::vector<const Summary*> KeySet::among(const Summaries& summaries) const {
  std::vector<const Summary*> found;
  for (std::size_t run = 0; run < bounds_.size(); run += 2) {
    const auto end = summaries.lower_bound(bounds_[run + 1]);
    for (auto entry = summaries.lower_bound(bounds_[run]); entry != end; ++entry) {
      found.push_back(&entry->second);
    }
  }
  return found;
}

Summary sum_of(const Summaries& summaries, const KeySet& keys) {
  Summary sum = summaries.begin()->second.blank();
  for (const Summary* summary : keys.among(summaries)) sum.add(*summary);
  sum.finish();
  return sum;
}

}  // namespace basisfit
