#include "table/missing.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {

namespace {

bool is_default_missing_word(std::string_view text) {
  return text.size() <= 4 && !(text[0] >= '0' && text[0] <= '9') &&
         std::ranges::any_of(kDefaultMissingWords,
                             [&](std::string_view word) { return same_word(word, text); });
}

}  // namespace

MissingWords::MissingWords(const ReadOptions& options)
    : has_defaults_(options.default_missing_words), level_words_(options.level_words) {
  for (const std::string& word : options.missing_words) {
    words_.emplace_back(trimmed(word));
    if (const auto numeral = read_numeral(words_.back())) {
      numbers_.push_back(numeral->value(std::isnan(numeral->with_point) ? ',' : '.'));
    }
  }
}

bool MissingWords::has(std::string_view text) const {
  return text.empty() || is_users(text) || (has_defaults_ && is_default_missing_word(text));
}

bool MissingWords::has_as_text(std::string_view text) const {
  if (!has(text)) return false;
  const auto holds = [&](char first, char last) {
    return std::ranges::any_of(text, [&](char c) { return c >= first && c <= last; });
  };
  const bool is_name = holds('a', 'z') && holds('A', 'Z') && !holds('/', '/') && text != "NaN";
  return (!is_name && std::ranges::count(level_words_, text) == 0) || is_users(text);
}

bool MissingWords::is_users(std::string_view text) const {
  return std::ranges::any_of(words_,
                             [&](const std::string& word) { return same_word(word, text); });
}

bool same_word(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace basisfit
