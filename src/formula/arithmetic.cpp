#include "formula/arithmetic.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "dataset/schema.h"
#include "support/text.h"
#include "table/dates.h"

namespace basisfit {
namespace {

constexpr std::array<std::string_view, 3> kLagFunctions{"lag", "diff", "rolling"};

class ArithmeticParser {
 public:
  explicit ArithmeticParser(Scanner& scanner) : in_(scanner) {}

  Syntax comparison() {
    Syntax left = sum();
    for (const char* sign : {"<=", ">=", "==", "!=", "<", ">"}) {
      if (in_.accept(sign)) return joined(sign, std::move(left), sum());
    }
    if (in_.peek() == '=') in_.formula.fail(in_.skip_spaces(), "a comparison is written ==");
    return left;
  }

  Syntax operand() {
    const std::size_t start = in_.skip_spaces();
    if (in_.accept("(")) {
      Syntax inner = in_.nested([&] { return comparison(); });
      in_.expect(")", "expected )");
      if (inner.kind == Syntax::Kind::arithmetic)
        std::tie(inner.begin, inner.end) = std::pair(start, in_.at);
      return inner;
    }
    if (in_.peek() == '"' || in_.peek() == '\'') {
      std::string text = in_.quoted();
      return {Syntax::Kind::quoted, std::move(text), start, in_.at};
    }
    if (std::optional<Syntax> day = date()) return std::move(*day);
    if (std::optional<Syntax> constant = number()) return std::move(*constant);
    Syntax name = in_.name(Scanner::kArithmeticStops);
    return in_.accept("(") ? in_.nested([&] { return call(name); }) : name;
  }

 private:
  Syntax sum() { return chain("+", "-", &ArithmeticParser::product); }
  Syntax product() { return chain("*", "/", &ArithmeticParser::power); }

  Syntax chain(const char* one, const char* other, Syntax (ArithmeticParser::*link)()) {
    const std::size_t start = in_.skip_spaces();
    Syntax left = (this->*link)();
    for (bool first = false; (first = in_.accept(one)) || in_.accept(other);) {
      left = joined(first ? one : other, std::move(left), (this->*link)());
      left.begin = start;
    }
    return left;
  }

  Syntax power() {
    const std::size_t start = in_.skip_spaces();
    const auto deeper = [&] { return in_.nested([&] { return power(); }); };
    if (in_.accept("-")) return applied("neg", start, {deeper()});
    Syntax base = operand();
    if (!in_.accept("^") && !in_.accept("**")) return base;
    return applied("^", start, {std::move(base), deeper()});
  }

  /// 2008-09-15 or 2008/9/15, perhaps with a time. It is never a difference of three numbers.
  std::optional<Syntax> date() {
    const std::string_view rest = in_.rest();
    const std::size_t length = std::min(rest.find_first_not_of("0123456789-/"), rest.size());
    std::string_view text = rest.substr(0, length);
    const char mark = length > 4 ? text[4] : '\0';
    if (text.find_first_of("-/") != 4 || std::ranges::count(text, mark) < 2) return {};
    text = text.substr(0, text.find_first_of("-/", text.find(mark, 5) + 1));
    if (text.back() == mark) return {};
    if (rest.substr(text.size()).starts_with('T'))
      text = rest.substr(0, rest.find_first_not_of("0123456789:.TZ+-", text.size()));
    if (!typed_date(text))
      in_.formula.fail(in_.at, "there is no such date",
                       "to subtract numbers, put spaces around the signs");
    in_.at += text.size();
    return Syntax{Syntax::Kind::date, std::string(text), in_.at - text.size(), in_.at};
  }

  /// Nothing if what follows only starts like a number, as the column 2nd does.
  std::optional<Syntax> number() {
    const std::string_view rest = in_.rest();
    if (rest.empty() ||
        (std::isdigit(static_cast<unsigned char>(rest[0])) == 0 && rest[0] != '.')) {
      return {};
    }
    double value = 0;
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    const std::size_t length = end - rest.data();
    if (length == 0 ||
        (length < rest.size() && Scanner::kArithmeticStops.find(*end) == rest.npos)) {
      return {};
    }
    if (fault != std::errc())
      in_.formula.fail(in_.at, "this number is beyond the range of doubles");
    in_.at += length;
    return Syntax{Syntax::Kind::constant, std::string(rest.substr(0, length)), in_.at - length,
                  in_.at};
  }

  std::int64_t steps(std::int64_t least) {
    const std::size_t start = in_.skip_spaces();
    const std::optional<double> count = typed_number(in_.until(Scanner::kArithmeticStops));
    if (count && *count >= static_cast<double>(least) && *count <= Lag::kLongest &&
        *count == std::floor(*count))
      return static_cast<std::int64_t>(*count);
    in_.formula.fail(start, fmt::format("expected a whole number of steps, from {} to {}", least,
                                        Lag::kLongest));
  }

  /// diff(x, k) is x − lag(x, k).
  Syntax lagged(const Syntax& name) {
    Syntax lag{Syntax::Kind::lag, name.word, name.begin, 0, {comparison()}};
    std::int64_t first = 1, last = 1;
    if (name.word == "rolling") {
      in_.expect(",", "rolling() needs the number of steps, as in rolling(x, 7)");
      last = steps(1);
    } else if (in_.accept(",")) {
      first = last = steps(name.word == "lag" ? 0 : 1);
      if (name.word == "lag" && in_.accept(":")) last = steps(first);
    }
    in_.expect(")", "expected )");
    lag.end = in_.at;
    lag.settings["steps"] = {static_cast<double>(first), static_cast<double>(last)};
    if (name.word != "diff") return lag;
    walk(lag.children.front(), [&](const Syntax&) { ++operations_; });
    return applied("-", name.begin, {lag.children.front(), lag});
  }

  Syntax event(const Syntax& name) {
    Syntax call{Syntax::Kind::event, name.word, name.begin, 0, {comparison()}};
    if (in_.accept(",")) {
      if (in_.peek() != '"' && in_.peek() != '\'')
        in_.formula.fail(in_.skip_spaces(), "expected the event's name in quotes");
      call.children.push_back(operand());
    }
    in_.expect(")", "expected )");
    call.end = in_.at;
    return call;
  }

  Syntax call(const Syntax& name) {
    if (name.word == "event") return event(name);
    if (std::ranges::count(kLagFunctions, name.word) > 0) return lagged(name);
    const Operation* operation = find_operation(name.word);
    if (!is_function(name.word)) {
      in_.formula.fail(name.begin, fmt::format("there is no function {}; the functions are {}",
                                               in_quotes(name.word), function_names()));
    }
    Syntax result = comparison();
    const bool takes_several = operation != nullptr && operation->operands == 2;
    if (takes_several && in_.peek() != ',')
      in_.expect(",", name.word + "() needs two arguments or more");
    while (takes_several && in_.accept(","))
      result = joined(name.word, std::move(result), comparison());
    in_.expect(")", takes_several
                        ? "expected , or )"
                        : fmt::format("expected ), as {}() takes one argument", name.word));
    result.is_in_i = operation == nullptr;
    if (result.is_in_i) return result;
    if (!takes_several) return applied(name.word, name.begin, {std::move(result)});
    std::tie(result.begin, result.end) = std::pair(name.begin, in_.at);
    return result;
  }

  Syntax joined(const std::string& operation, Syntax left, Syntax right) {
    Syntax result = applied(operation, left.begin, {});
    result.children.push_back(std::move(left));
    result.children.push_back(std::move(right));
    return result;
  }

  Syntax applied(const std::string& operation, std::size_t start, std::vector<Syntax> operands) {
    if (++operations_ > Expression::kMostOperations) {
      in_.formula.fail(in_.at, fmt::format("an expression may have {} operations at most",
                                           Expression::kMostOperations));
    }
    return {Syntax::Kind::arithmetic, operation, start, in_.at, std::move(operands)};
  }

  Scanner& in_;
  std::size_t operations_ = 0;
};

}  // namespace

Syntax parse_arithmetic(Scanner& scanner) { return ArithmeticParser(scanner).comparison(); }

Syntax parse_function(Scanner& scanner) { return ArithmeticParser(scanner).operand(); }

bool is_function(const std::string& name) {
  const Operation* operation = find_operation(name);
  return name == "I" || std::ranges::count(kLagFunctions, name) > 0 ||
         (operation != nullptr && operation->form != Operation::Form::sign);
}

std::string function_names() {
  std::string names = "I";
  for (const Operation& operation : all_operations()) {
    if (operation.form != Operation::Form::sign) names += fmt::format(", {}", operation.name);
  }
  return fmt::format("{}, {}", names, fmt::join(kLagFunctions, ", "));
}

Formula parse_calculation(std::string_view text, Option flag) {
  Formula formula{std::string(text), {Syntax::Kind::sum, ""}, {}, flag};
  Scanner scanner(formula);
  Syntax root = parse_arithmetic(scanner);
  if (scanner.peek() != '\0')
    formula.fail(scanner.skip_spaces(), "expected a sign, or the end",
                 "a product needs its *, and a name with signs goes in backticks");
  walk(root, [&](const Syntax& piece) {
    if (piece.kind != Syntax::Kind::arithmetic && piece.kind != Syntax::Kind::column &&
        piece.kind != Syntax::Kind::constant)
      formula.fail(piece.begin, "this is neither a name nor a number");
  });
  formula.root = std::move(root);
  return formula;
}

ValueAndSlope value_of(const Syntax& calculation, const std::map<std::string, double>& values,
                       const std::string& by) {
  const std::string& word = calculation.word;
  if (calculation.kind == Syntax::Kind::constant) return {typed_number(word).value_or(NAN)};
  if (calculation.kind == Syntax::Kind::column) return {values.at(word), word == by ? 1.0 : 0.0};
  const std::vector<Syntax>& operands = calculation.children;
  return find_operation(word)->with_slope(
      value_of(operands.front(), values, by),
      operands.size() > 1 ? value_of(operands.back(), values, by) : ValueAndSlope());
}

}  // namespace basisfit
