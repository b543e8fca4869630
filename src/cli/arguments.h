#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace basisfit {

/// What was typed for one command. Flags go by their long names, and a value that is not what its
/// flag takes is a usage error.
class Arguments {
 public:
  void add(const Flag& flag, std::vector<std::string> values);

  std::string command;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const std::string& flag) const { return given_.contains(flag); }
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  /// One value for each time the flag was given.
  [[nodiscard]] std::vector<std::string> texts(const std::string& flag) const;

  /// `Enum` lists the flag's choices in their order.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(const std::string& flag) const {
    if (!has(flag)) return {};
    return static_cast<Enum>(given_.at(flag).choice);
  }

  /// `rule` says what `allowed` wants: "a number above 0".
  [[nodiscard]] std::optional<double> number(const std::string& flag, bool (*allowed)(double),
                                             std::string_view rule) const;
  [[nodiscard]] std::optional<double> positive(const std::string& flag) const;
  /// Strictly between 0 and 1.
  [[nodiscard]] std::optional<double> fraction(const std::string& flag) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(const std::string& flag, std::uint64_t least,
                                                   std::uint64_t most) const;
  /// Separated by commas.
  [[nodiscard]] std::vector<double> numbers(const std::string& flag) const;

  /// An error if any of these was given. `reason` follows its name: "needs --solver lq".
  void refuse(const std::vector<std::string>& flags, std::string_view reason,
              const std::string& hint = {}) const;
  void refuse_all(const FlagGroup& group, std::string_view reason,
                  const std::string& hint = {}) const;
  /// An error if `flag` was given with any of the others.
  void exclude(const std::string& flag, const std::vector<std::string>& others,
               const std::string& hint = {}) const;

  /// "--flag: "value" is not RULE"
  [[noreturn]] void reject(const std::string& flag, std::string_view rule,
                           const std::string& hint = {}) const;

 private:
  struct Given {
    std::vector<std::string> values;
    std::size_t choice = 0;
  };
  std::map<std::string, Given> given_;
};

/// A whole number within these bounds, as typed; "1e3" is one.
std::optional<std::uint64_t> typed_whole(std::string_view text, std::uint64_t least,
                                         std::uint64_t most);

}  // namespace basisfit
