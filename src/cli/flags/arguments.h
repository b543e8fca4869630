#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags/flag.h"

namespace basisfit {

/// What was typed for one command. A value that is not what its flag takes is a usage error.
class Arguments {
 public:
  void add(const Flag& flag, std::vector<std::string> values);

  std::string command;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const Flag& flag) const { return given_.contains(flag.name()); }
  [[nodiscard]] std::optional<std::string> text(const Flag& flag) const;
  /// One value for each time the flag was given.
  [[nodiscard]] std::vector<std::string> texts(const Flag& flag) const;

  template <class Value>
  [[nodiscard]] std::optional<Value> choice(const ChoiceFlag<Value>& flag) const {
    if (!has(flag)) return {};
    return flag.meanings.at(std::ranges::find(flag.choices, *text(flag)) - flag.choices.begin());
  }

  /// `rule` says what `allowed` wants: "a number above 0".
  [[nodiscard]] std::optional<double> number(const Flag& flag, bool (*allowed)(double),
                                             std::string_view rule) const;
  [[nodiscard]] std::optional<double> positive(const Flag& flag) const;
  /// Strictly between 0 and 1.
  [[nodiscard]] std::optional<double> fraction(const Flag& flag) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(const Flag& flag, std::uint64_t least,
                                                   std::uint64_t most) const;
  /// Separated by commas. 2:9 is each whole number between.
  [[nodiscard]] std::vector<double> numbers(const Flag& flag) const;

  /// An error if any of these was given. `reason` follows its name: "needs --solver lq".
  void refuse(const std::vector<Flag>& flags, std::string_view reason,
              const std::string& hint = {}) const;
  /// An error if `flag` was given with any of the others.
  void exclude(const Flag& flag, const std::vector<Flag>& others,
               const std::string& hint = {}) const;

  /// "--flag: "value" is not RULE"
  [[noreturn]] void reject(const Flag& flag, std::string_view rule,
                           const std::string& hint = {}) const;

 private:
  std::map<std::string, std::vector<std::string>> given_;  ///< By the long name.
};

/// A whole number within these bounds, as typed; "1e3" is one.
std::optional<std::uint64_t> typed_whole(std::string_view text, std::uint64_t least,
                                         std::uint64_t most);

}  // namespace basisfit
