#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "table/block.h"

namespace basisfit {

// One level may be written in several ways.

/// What two spellings of one level have in common: 2 for 2.0 and 2.00. Levels are text, so 1.1 and
/// 1.10 stay apart, and so do 01 and 1.
std::string_view level_key(std::string_view level);

/// The same in a column whose case does not count, where it is north for North and NORTH.
std::string caseless_key(std::string_view level);

/// The one way in which each word of a column is written, if its case does not count.
class CaseSpellings {
 public:
  /// Of the spellings of a word, the first that is added stands for all.
  void add(const std::string& text);
  [[nodiscard]] Texts all() const;

  /// Rewrites the texts. If one changes, a note tells of it.
  void apply(Texts& texts, const std::string& column) const;

 private:
  std::unordered_map<std::string, std::string> by_folded_;
};

}  // namespace basisfit
