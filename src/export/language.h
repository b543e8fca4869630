#pragma once

#include <string>
#include <vector>

#include "basis/code.h"

namespace basisfit {

/// Writes a `Code` in one language. What is here suits those that look like C. Users' text goes
/// only into string literals and quoted names, and never into a comment.
class Language {
 public:
  /// The schema must outlive it.
  explicit Language(const Schema& its_schema) : schema(its_schema) {}
  virtual ~Language() = default;

  /// The whole file.
  [[nodiscard]] virtual std::string program(const Code& prediction) const = 0;

 protected:
  [[nodiscard]] std::string spelled(const Code& code) const;
  /// A summand per line, each after `line_break`.
  [[nodiscard]] std::string spelled_in_lines(const Code& code, std::string_view line_break) const;

  [[nodiscard]] virtual std::string number_input(std::size_t input) const {
    return variable(input);
  }
  /// The number of the input's level, or their count for a new one.
  [[nodiscard]] virtual std::string level_input(std::size_t input) const { return variable(input); }
  [[nodiscard]] virtual std::string choice(const std::string& condition, const std::string& yes,
                                           const std::string& no) const;
  [[nodiscard]] virtual std::string call(std::string_view function,
                                         const std::vector<std::string>& arguments) const;
  [[nodiscard]] virtual std::string power(const std::string& base, const Code& exponent) const;
  /// A binary search, whose nesting stays shallow.
  [[nodiscard]] virtual std::string by_value(const std::string& x, std::span<const double> bounds,
                                             std::span<const Code> cases) const;
  [[nodiscard]] virtual std::string by_level(const Code& code) const;
  [[nodiscard]] virtual std::string_view equals() const { return "=="; }
  [[nodiscard]] virtual std::string not_a_number() const = 0;

  /// x3_floor_area: its place among the inputs, and what of its name any language allows.
  [[nodiscard]] std::string variable(std::size_t input) const;
  /// How a level may be written: 2.0 is the level 2.
  [[nodiscard]] static std::vector<std::string> spellings(const std::string& level);
  /// Always with a point or an exponent, so that no division is of integers.
  [[nodiscard]] static std::string literal(double value);
  /// In double quotes, with all but letters, digits and spaces in octal.
  [[nodiscard]] static std::string octal_string(std::string_view text);

  const Schema& schema;

 private:
  [[nodiscard]] std::string operation(const Code& code) const;
  [[nodiscard]] std::string sum(std::span<const Code> summands, std::string_view line_break) const;
};

}  // namespace basisfit
