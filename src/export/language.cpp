#include "export/language.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/text.h"

namespace basisfit {

std::string Language::spelled(const Code& code) const {
  switch (code->kind) {
    case Code::Kind::constant:
      return literal(code->value);
    case Code::Kind::input:
      return number_input(code->input);
    case Code::Kind::operation:
      return operation(code);
    case Code::Kind::sum:
      return sum(code->operands, " ");
    case Code::Kind::by_value:
      return by_value(spelled(code->operands[0]), code->bounds,
                      std::span(code->operands).subspan(1));
    case Code::Kind::by_level:
      break;
  }
  return by_level(code);
}

std::string Language::spelled_in_lines(const Code& code, std::string_view line_break) const {
  if (code->kind == Code::Kind::operation && code->operation->name == "exp")
    return call("exp", {spelled_in_lines(code->operands[0], line_break)});
  std::vector<Code> summands{code};
  for (int depth = 0; depth < 3; ++depth) {
    std::vector<Code> flatter;
    for (const Code& one : summands) {
      const std::vector<Code> own = one->kind == Code::Kind::sum ? one->operands : std::vector{one};
      flatter.insert(flatter.end(), own.begin(), own.end());
    }
    summands = std::move(flatter);
  }
  return sum(summands, line_break);
}

// Parsers limit the depth of an expression, and a long sum is as deep as it is long.
std::string Language::sum(std::span<const Code> summands, std::string_view line_break) const {
  constexpr std::size_t kLongestRun = 40;
  const std::size_t step = (summands.size() + kLongestRun - 1) / kLongestRun;
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < summands.size(); k += step)
    parts.push_back(
        step == 1 ? spelled(summands[k])
                  : sum(summands.subspan(k, std::min(step, summands.size() - k)), line_break));
  return fmt::format("({})", fmt::join(parts, fmt::format("{}+ ", line_break)));
}

std::string Language::operation(const Code& code) const {
  const std::string_view name = code->operation->name;
  const std::string a = spelled(code->operands[0]);
  if (name == "neg") return fmt::format("(-{})", a);
  if (name == "log2" || name == "log10")
    return fmt::format("({} / {})", call("log", {a}),
                       name == "log2" ? std::numbers::ln2 : std::numbers::ln10);
  if (code->operands.size() == 1) return call(name, {a});
  if (name == "^") return power(a, code->operands[1]);
  const std::string b = spelled(code->operands[1]);
  if (name == "min") return choice(fmt::format("{} < {}", b, a), b, a);
  if (name == "max") return choice(fmt::format("{} > {}", b, a), b, a);
  if (name.find_first_of("<>=") != std::string_view::npos)
    return choice(fmt::format("{} {} {}", a, name == "==" ? equals() : name, b), "1.0", "0.0");
  return fmt::format("({} {} {})", a, name, b);
}

std::string Language::choice(const std::string& condition, const std::string& yes,
                             const std::string& no) const {
  return fmt::format("({} ? {} : {})", condition, yes, no);
}

std::string Language::call(std::string_view function,
                           const std::vector<std::string>& arguments) const {
  return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string Language::power(const std::string& base, const Code& exponent) const {
  return call("pow", {base, spelled(exponent)});
}

std::string Language::by_value(const std::string& x, std::span<const double> bounds,
                               std::span<const Code> cases) const {
  if (bounds.empty()) return std::isnan(cases[0]->value) ? not_a_number() : spelled(cases[0]);
  const std::size_t middle = bounds.size() / 2;
  return choice(fmt::format("{} < {}", x, literal(bounds[middle])),
                by_value(x, bounds.first(middle), cases.first(middle + 1)),
                by_value(x, bounds.subspan(middle + 1), cases.subspan(middle + 1)));
}

std::string Language::by_level(const Code& code) const {
  const Input& input = schema.inputs[code->input];
  const Code of_new = input.takes_new_levels ? 0 : NAN;
  std::vector<double> bounds;
  std::vector<Code> cases;
  if (!input.is_derived()) {
    cases = code->operands;
    cases.push_back(of_new);
    for (std::size_t k = 1; k < cases.size(); ++k) bounds.push_back(static_cast<double>(k));
    return by_value(level_input(code->input), bounds, cases);
  }
  // The levels are values of an expression, and each is an interval of one double.
  std::vector<std::pair<double, std::size_t>> values;
  for (const std::string& level : input.levels)
    values.emplace_back(typed_number(level).value_or(NAN), values.size());
  std::ranges::sort(values);
  cases.push_back(of_new);
  for (const auto& [value, level] : values) {
    bounds.insert(bounds.end(), {value, value + 1e-12 * std::abs(value) + 1e-100});
    cases.insert(cases.end(), {code->operands[level], of_new});
  }
  return by_value(spelled(code_of(*input.expression)), bounds, cases);
}

std::string Language::variable(std::size_t input) const {
  std::string name = fmt::format("x{}_", input + 1);
  for (const char c : schema.inputs[input].column().substr(0, 30))
    name += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  return name;
}

std::vector<std::string> Language::spellings(const std::string& level) {
  const std::string key(level_key(level));
  std::vector<std::string> all{level};
  for (const std::string& other : {key, key + ".0"}) {
    if (other != level && level_key(other) == key) all.push_back(other);
  }
  return all;
}

std::string Language::literal(double value) {
  std::string text = fmt::to_string(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string Language::octal_string(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text)
    result += std::isalnum(c) != 0 || c == ' ' ? std::string(1, static_cast<char>(c))
                                               : fmt::format("\\{:03o}", c);
  return result + '"';
}

}  // namespace basisfit
