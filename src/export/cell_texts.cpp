#include "export/cell_texts.h"

#include <algorithm>
#include <cmath>

#include "dataset/levels.h"
#include "support/text.h"
#include "table/missing.h"

namespace basisfit {
namespace {

std::string in_lower_ascii(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::optional<bool> truth_of(const std::string& level) {
  const std::string key = folded(level_key(level));
  if (key == "true" || key == "t" || key == "1") return true;
  if (key == "false" || key == "f" || key == "0") return false;
  return {};
}

}  // namespace

LevelTexts level_texts(const Schema& schema, const Input& input) {
  LevelTexts texts;
  for (std::size_t k = 0; k < input.levels.size(); ++k) texts.exact.emplace(input.levels[k], k);
  const bool is_boolean = std::ranges::all_of(input.levels, [](const std::string& level) {
    return truth_of(level) || level == kMissingLevel;
  });
  for (std::size_t k = 0; k < input.levels.size(); ++k) {
    const std::string& level = input.levels[k];
    const std::string key(level_key(level));
    for (const std::string& other : {key, key + ".0", key + ".00"}) {
      if (level_key(other) == key) texts.exact.emplace(other, k);
    }
    if (schema.is_caseless(input.column()) && casing_of(level) == Casing::plain) {
      for (const std::string& other : plain_casings(level))
        texts.caseless.emplace(in_lower_ascii(other), k);
    }
    // Python writes True, PostgreSQL true and SQLite 1.
    if (const std::optional<bool> truth = is_boolean ? truth_of(level) : std::nullopt) {
      texts.caseless.emplace(*truth ? "true" : "false", k);
      texts.exact.emplace(*truth ? "1" : "0", k);
    }
  }
  // Without a rule for them, gaps and new levels alike give no number.
  if (!input.fill && !input.takes_new_levels) return texts;
  for (const std::string& word : gap_words(schema))
    texts.exact.emplace(word, static_cast<std::size_t>(input.fill.value_or(input.new_level() + 1)));
  return texts;
}

std::set<std::string> gap_words(const Schema& schema) {
  std::set<std::string> words{""};
  for (const std::string_view word : kDefaultMissingWords) {
    const std::vector<std::string> casings = plain_casings(word);
    if (schema.default_missing_words) words.insert({std::string(word), casings[0], casings[1]});
  }
  for (const std::string& word : schema.missing_words) {
    words.insert(word);
    for (const std::string& other : plain_casings(word)) words.insert(other);
  }
  return words;
}

std::vector<double> gap_numbers(const Schema& schema) {
  ReadOptions options;
  options.missing_words = schema.missing_words;
  std::vector<double> numbers = MissingWords(options).numbers();
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  return numbers;
}

}  // namespace basisfit
