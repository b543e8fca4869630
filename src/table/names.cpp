#include "table/names.h"

#include <fmt/format.h>

#include <unordered_set>

#include "support/text.h"

namespace basisfit {

std::vector<std::string> make_distinct(std::vector<std::string>& names) {
  std::unordered_set<std::string_view> taken(names.size());
  std::vector<std::size_t> to_rename;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty() || !taken.insert(names[i]).second) to_rename.push_back(i);
  }
  std::vector<std::string> repeated;
  std::unordered_map<std::string, std::size_t> repeats;
  for (const std::size_t i : to_rename) {
    if (!names[i].empty() && !repeats.contains(names[i])) repeated.push_back(names[i]);
    const std::string stem = names[i].empty() ? fmt::format("col{}", i + 1) : names[i];
    names[i] = stem;
    while (taken.contains(names[i])) names[i] = fmt::format("{}_{}", stem, ++repeats[stem] + 1);
    taken.insert(names[i]);
  }
  return repeated;
}

std::optional<std::size_t> NameIndex::find(std::string_view name) {
  if (exact_.empty()) {
    for (std::size_t i = 0; i < names_.size(); ++i) exact_.emplace(names_[i], i);
  }
  if (const auto found = exact_.find(composed(name)); found != exact_.end()) return found->second;
  if (loose_.empty()) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto [entry, is_new] = loose_.emplace(folded(names_[i]), i);
      if (!is_new) entry->second.reset();
    }
  }
  const auto found = loose_.find(folded(trimmed(name)));
  return found == loose_.end() ? std::nullopt : found->second;
}

}  // namespace basisfit
