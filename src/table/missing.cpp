#include "table/missing.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {

MissingWords::MissingWords(const std::vector<std::string>& extra)
    : words_{"", "NA", "N/A", "NaN", "-NaN", "null", "?", "#N/A"} {
  for (const std::string& word : extra) {
    words_.emplace_back(trimmed(word));
    if (const auto numeral = read_numeral(words_.back())) {
      numbers_.push_back(numeral->value(std::isnan(numeral->with_point) ? ',' : '.'));
    }
  }
}

bool MissingWords::has(std::string_view text) const {
  return std::ranges::any_of(words_,
                             [&](const std::string& word) { return same_word(word, text); });
}

bool same_word(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace basisfit
