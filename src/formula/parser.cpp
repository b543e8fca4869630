#include "formula/parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "basis/kinds/list.h"
#include "dataset/expression.h"
#include "formula/arithmetic.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// How R's functions are written here.
std::string advice_on(const std::string& function) {
  static const std::map<std::string, std::string> spellings{
      {"bs", "spline(x, count=5)"},
      {"ns", "spline(x, count=5)"},
      {"s", "smooth(x)"},
      {"te", "smooth(a, b)"},
      {"as.factor", "factor(x)"},
      {"C", "factor(x)"},
      {"ln", "log(x)"},
      {"pmin", "min(a, b)"},
      {"pmax", "max(a, b)"},
      {"scale", fmt::format("x, with {}", option::kZscoreInputs)}};
  const auto found = spellings.find(function);
  return found != spellings.end() ? "write " + found->second
                                  : "the functions are shrink, factor, offset, " + function_names();
}

class FormulaParser {
 public:
  explicit FormulaParser(const Formula& formula) : in_(formula) {}

  Syntax whole() {
    Syntax root = sum();
    if (in_.skip_spaces() == in_.formula.text.size()) return root;
    fail(in_.at, "expected + or the end (a column name with spaces or signs goes in `backticks`)");
  }

 private:
  Syntax sum() {
    Syntax all{Syntax::Kind::sum, "", in_.skip_spaces()};
    for (bool removes = in_.accept("-");; removes = !in_.accept("+") && in_.accept("-")) {
      Syntax summand = joined(Syntax::Kind::cross, "*", &FormulaParser::product);
      if (removes) summand = {Syntax::Kind::removal, "", summand.begin, summand.end, {summand}};
      all.children.push_back(std::move(summand));
      all.end = in_.at;
      if (in_.peek() != '+' && in_.peek() != '-') return all;
    }
  }

  Syntax product() { return joined(Syntax::Kind::product, ":", &FormulaParser::atom); }

  Syntax joined(Syntax::Kind kind, std::string_view sign, Syntax (FormulaParser::*operand)()) {
    Syntax all{kind, "", in_.skip_spaces()};
    do {
      all.children.push_back((this->*operand)());
    } while (in_.accept(sign));
    all.end = in_.at;
    return all.children.size() == 1 ? std::move(all.children.front()) : std::move(all);
  }

  Syntax atom() {
    const std::size_t start = in_.skip_spaces();
    Syntax piece = in_.accept("(") ? in_.nested([&] { return bracketed(); }) : column_or_call();
    const std::string written = in_.formula.text.substr(start, in_.at - start);
    if (in_.peek() == '^') {
      fail(in_.skip_spaces(), "^ is a power only inside I(), a function or a basis",
           piece.kind == Syntax::Kind::sum
               ? fmt::format("{0}*{0} gives all products of two", escaped(written))
               : fmt::format("write I({0}^2) for the square alone, or poly({0}) for both powers",
                             escaped(written)));
    }
    if (in_.peek() == '/') {
      fail(in_.skip_spaces(), "/ is a division only inside I(), a function or a basis",
           "write I(a/b) for a ratio, or g + g:x for a slope per level");
    }
    if (in_.peek() == '~') {
      fail(in_.skip_spaces(), "a formula has only the terms",
           fmt::format("name the target with {} ", option::kTarget) + shell_word(written));
    }
    return piece;
  }

  Syntax bracketed() {
    Syntax inner = sum();
    in_.expect(")", "expected + or )");
    return inner;
  }

  Syntax column_or_call() {
    Syntax name = column();
    if (!in_.accept("(")) return name;
    const std::vector<std::string> kinds = kind_names();
    if (std::ranges::count(kinds, name.word) > 0) return basis(std::move(name));
    if (name.word == "shrink") {
      Syntax inner = in_.nested([&] { return bracketed(); });
      return {Syntax::Kind::shrink, "", name.begin, in_.at, {std::move(inner)}};
    }
    if (name.word == "offset") {
      Syntax inner = parse_arithmetic(in_);
      in_.expect(")", "expected ), as offset() takes one expression");
      return {Syntax::Kind::offset, "", name.begin, in_.at, {std::move(inner)}};
    }
    if (name.word == "factor") {
      Syntax inner = argument();
      in_.expect(")", "expected ), as factor() takes one column");
      return {Syntax::Kind::factor, "", name.begin, in_.at, {std::move(inner)}};
    }
    if (!is_function(name.word)) {
      fail(name.begin,
           fmt::format("there is no basis {}; the bases are {}", in_quotes(name.word),
                       fmt::join(kinds, ", ")),
           advice_on(name.word));
    }
    in_.at = name.begin;
    return parse_function(in_);
  }

  /// A * that nothing follows makes a pattern, as in x* + z.
  Syntax column() {
    Syntax name = in_.name(Scanner::kStops);
    if (!in_.rest().starts_with('*')) return name;
    ++in_.at;
    if (in_.peek() == '\0' || std::string_view("+,):").find(in_.peek()) != std::string_view::npos) {
      name.word += '*';
      name.end = in_.at;
    }
    in_.at = name.end;
    return name;
  }

  /// A word that is the whole argument is a column, even if it is a number.
  Syntax argument() {
    const std::size_t start = in_.skip_spaces();
    if (in_.peek() == '(' || in_.peek() == '-') return parse_arithmetic(in_);
    Syntax name = column();
    const bool is_whole = in_.peek() == ',' || in_.peek() == ')';
    // a>b may be a comparison or a column's name. It is parsed as arithmetic, and `Variables` takes
    // the column if the table has one of that name.
    const std::size_t sign =
        in_.formula.text[start] == '`' ? std::string::npos : name.word.find_first_of("<>");
    const bool compares = sign != std::string::npos && sign > 0 && sign + 1 < name.word.size() &&
                          name.word.find_first_of("<>!*", sign + 1) == std::string::npos;
    if (is_whole && !compares) return name;
    in_.at = start;
    Syntax value = parse_arithmetic(in_);
    value.may_be_column = is_whole;
    return value;
  }

  Syntax basis(Syntax call) {
    const BasisKind& kind = *find_kind(call.word);
    call.kind = Syntax::Kind::basis;
    do {
      const std::size_t start = in_.skip_spaces();
      if (setting(kind, call)) continue;
      if (!call.settings.empty()) fail(start, "expected key=value (a list goes in [brackets])");
      Syntax input = argument();
      const auto is_same = [&](const Syntax& other) {
        return in_.formula.text_of(other) == in_.formula.text_of(input);
      };
      if (std::ranges::any_of(call.children, is_same)) fail(start, "this column is named twice");
      call.children.push_back(std::move(input));
    } while (in_.accept(","));
    in_.expect(")", "expected , or )");
    call.end = in_.at;
    if (call.children.empty()) fail(call.begin, kind.name + "() needs a column");
    if (const std::string fault = fault_in(kind, call.settings, ""); !fault.empty())
      fail(call.begin, fault);
    if (kind.name != "log" || call.children.front().kind == Syntax::Kind::column ||
        call.children.front().may_be_column) {
      return call;
    }
    in_.at = call.begin;
    return parse_function(in_);
  }

  /// Returns false, and reads nothing, if what follows is no setting.
  bool setting(const BasisKind& kind, Syntax& call) {
    const std::size_t start = in_.at;
    const bool is_negated = in_.accept("no-interactions");
    const std::string key(is_negated ? "interactions" : in_.until(Scanner::kArithmeticStops));
    const bool has_value = !key.empty() && !in_.accept("==") && in_.accept("=");
    const Setting* known = kind.setting(key);
    const bool is_switch = known != nullptr && known->shape == Setting::Shape::toggle &&
                           !known->has_flag && !call.children.empty();
    if (!has_value && !is_negated && !is_switch) {
      in_.at = start;
      return false;
    }
    if (known == nullptr) {
      std::vector<std::string> keys;
      for (const Setting& setting : kind.settings) keys.push_back(setting.key);
      fail(start,
           fmt::format("{}() has no key {}; {}{}", kind.name, in_quotes(key),
                       keys.empty() ? "it takes none" : "its keys are ", fmt::join(keys, ", ")));
    }
    if (call.settings.contains(key)) fail(start, key + " is given twice");
    std::vector<double> values = has_value ? value() : std::vector{1.0};
    if (is_negated) values.front() = 1 - values.front();
    call.settings[key] = std::move(values);
    return true;
  }

  std::vector<double> value() {
    if (!in_.accept("[")) return {number()};
    std::vector<double> values;
    do {
      values.push_back(number());
    } while (in_.accept(","));
    in_.expect("]", "expected , or ]");
    return values;
  }

  double number() {
    const std::size_t start = in_.skip_spaces();
    const std::string_view word = in_.until(" \t\n,)]");
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    const auto parsed = typed_number(word);
    if (!parsed) fail(start, "expected a number");
    return *parsed;
  }

  [[noreturn]] void fail(std::size_t place, const std::string& problem,
                         const std::string& hint = {}) const {
    in_.formula.fail(place, problem, hint);
  }

  Scanner in_;
};

}  // namespace

Formula parse_formula(std::string_view text, Option flag) {
  Formula formula{std::string(text), {Syntax::Kind::sum, ""}, {}, flag};
  formula.root = FormulaParser(formula).whole();
  return formula;
}

}  // namespace basisfit
