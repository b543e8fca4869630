#pragma once

#include <limits>
#include <map>

#include "summary/summary.h"

namespace basisfit {

/// Which summary a row is added to. Unless a pass says otherwise, that of its fold.
using Key = std::uint32_t;
constexpr Key kTestKey = std::numeric_limits<Key>::max();

/// Only keys that have rows have a summary, and all have the same shift.
using Summaries = std::map<Key, Summary>;

/// A set of keys as runs, since "all but one" of thousands must stay small.
class KeySet {
 public:
  KeySet() = default;
  /// From `first` up to, but without, `end`.
  KeySet(Key first, Key end) : bounds_{first, end} {}

  static KeySet only(Key key) { return {key, key + 1}; }
  /// All but the test set's.
  static KeySet training() { return {0, kTestKey}; }

  [[nodiscard]] KeySet operator&(const KeySet& other) const { return where_other_is(true, other); }
  [[nodiscard]] KeySet operator-(const KeySet& other) const { return where_other_is(false, other); }

  /// The summaries of its keys, in their order.
  [[nodiscard]] std::vector<const Summary*> among(const Summaries& summaries) const;

 private:
  [[nodiscard]] KeySet where_other_is(bool wanted, const KeySet& other) const;
  [[nodiscard]] bool contains(Key key) const;

  std::vector<Key> bounds_;  ///< The first key and the end of each run, ascending.
};

/// The finished sum of the summaries of some keys. There must be a summary, of any key.
Summary sum_of(const Summaries& summaries, const KeySet& keys);

}  // namespace basisfit
