#pragma once

#include <string>
#include <utility>
#include <vector>

namespace basisfit {

/// A flag is declared once, as a constant in the namespace `flag`. Its value is read through that
/// constant and never by its text, so a misspelled flag does not compile.
struct Flag {
  std::string names;  ///< "-y,--target"
  std::string value;  ///< What it takes, such as "COL"; empty for a switch.
  std::string help;
  std::vector<std::string> choices = {};
  bool repeatable = false;

  /// "--target"
  [[nodiscard]] std::string name() const { return names.substr(names.find("--")); }
  /// The same flag, for a command in which it needs other words.
  [[nodiscard]] Flag with_help(std::string other) const {
    return {names, value, std::move(other), choices, repeatable};
  }
};

/// A flag that takes one of a few words, each of which means a `Value`.
template <class Value>
struct ChoiceFlag : Flag {
  ChoiceFlag(Flag flag, const std::vector<std::pair<std::string, Value>>& words)
      : Flag(std::move(flag)) {
    for (const auto& [word, meaning] : words) {
      choices.push_back(word);
      meanings.push_back(meaning);
    }
  }

  std::vector<Value> meanings;  ///< One for each of `choices`.
};

/// A flag whose help lists its choices, of which the first is the default.
inline Flag flag_listing(std::string names, std::string value, std::vector<std::string> choices) {
  std::string help = choices.front() + " (default)";
  for (std::size_t k = 1; k < choices.size(); ++k) help += ", " + choices[k];
  return {std::move(names), std::move(value), std::move(help), std::move(choices)};
}

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

}  // namespace basisfit
