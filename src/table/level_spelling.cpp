#include "table/level_spelling.h"

#include <fmt/format.h>

#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

std::string_view level_key(std::string_view level) {
  const std::size_t first_digit = level.starts_with('-') ? 1 : 0;
  std::size_t mark = first_digit;
  while (mark < level.size() && level[mark] >= '0' && level[mark] <= '9') ++mark;
  if (mark == level.size() || mark == first_digit) return level;
  const std::string_view fraction = level.substr(mark + 1);
  const bool is_zero = !fraction.empty() && fraction.find_first_not_of('0') == fraction.npos;
  const bool is_decimal = level[mark] == '.' || (level[mark] == ',' && fraction != "000");
  return is_zero && is_decimal ? level.substr(0, mark) : level;
}

std::string caseless_key(std::string_view level) {
  return casing_of(level) == Casing::plain ? folded(level) : std::string(level_key(level));
}

void CaseSpellings::add(const std::string& text) {
  if (casing_of(text) == Casing::plain) by_folded_.try_emplace(folded(text), text);
}

Texts CaseSpellings::all() const {
  Texts texts;
  texts.reserve(by_folded_.size());
  for (const auto& entry : by_folded_) texts.push_back(entry.second);
  return texts;
}

void CaseSpellings::apply(Texts& texts, const std::string& column) const {
  if (by_folded_.empty()) return;
  bool has_changed = false;
  for (std::string& text : texts) {
    const auto usual = by_folded_.find(folded(text));
    if (usual == by_folded_.end() || usual->second == text) continue;
    text = usual->second;
    has_changed = true;
  }
  if (!has_changed) return;
  note(fmt::format(
      "column {}: words that differ only in case are one level (a fit with {} {} keeps them apart)",
      in_quotes(column), option::kCategorical, shell_word(column)));
}

}  // namespace basisfit
