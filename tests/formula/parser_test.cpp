#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "basis/kinds/list.h"
#include "formula/parser.h"
#include "harness/heard.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

/// Operations as brackets: "sum[poly[a|b] degree:3|c]".
std::string shown(const Syntax& piece) {
  using enum Syntax::Kind;
  const std::map<Syntax::Kind, std::string> names{{sum, "sum"},         {removal, "less"},
                                                  {product, "product"}, {cross, "cross"},
                                                  {factor, "factor"},   {constant, "#"}};
  std::string text = (names.contains(piece.kind) ? names.at(piece.kind) : "") + piece.word;
  std::vector<std::string> children;
  children.reserve(piece.children.size());
  for (const Syntax& child : piece.children) children.push_back(shown(child));
  if (!children.empty()) text += fmt::format("[{}]", fmt::join(children, "|"));
  for (const auto& [key, values] : piece.settings)
    text += fmt::format(" {}:{}", key, fmt::join(values, "|"));
  return text;
}

std::string parsed(const std::string& text) { return shown(parse_formula(text).root); }

TEST(Terms, ReadsBasesKeysAndPlainColumns) {
  EXPECT_EQ(parsed("poly(day, degree=2) + fourier(day, period=365.25) + log(price) + region"),
            "sum[poly[day] degree:2|fourier[day] period:365.25|log[price]|region]");
  EXPECT_EQ(parsed("gaussian(x,centers=[-1,1e+2])+poly"), "sum[gaussian[x] centers:-1|100|poly]");
  EXPECT_EQ(parsed("poly(a, b, no-interactions)"), "sum[poly[a|b] interactions:0]");
  EXPECT_EQ(parsed("poly(a, no-interactions=false)"), "sum[poly[a] interactions:1]");
  EXPECT_EQ(parsed("`a + b` + `it``s` + größe.m2 + a>b + 3"), "sum[a + b|it`s|größe.m2|a>b|3]");
}

TEST(Terms, BindsAsRDoes) {
  EXPECT_EQ(parsed("a + b*c:d - (e + f):g"),
            "sum[a|cross[b|product[c|d]]|less[product[sum[e|f]|g]]]");
  EXPECT_EQ(parsed("I(-a^2 + b/c*2 >= 1e-3)"), "sum[>=[+[neg[^[a|#2]]|*[/[b|c]|#2]]|#1e-3]]");
  EXPECT_EQ(parsed("I(a^b^-c) + I(a - b - c)"), "sum[^[a|^[b|neg[c]]]|-[-[a|b]|c]]");
  EXPECT_EQ(parsed("log(2) + sqrt(2nd) + spline(2, log(x + 1)) + max(a, 0, b)"),
            "sum[log[2]|sqrt[2nd]|spline[2|log[+[x|#1]]]|max[max[a|#0]|b]]");
  EXPECT_EQ(parsed("x* + spline(x*) + x*y"), "sum[x*|spline[x*]|cross[x|y]]");
}

TEST(Terms, RefusesWhatIsTooDeepOrTooLong) {
  for (const char* opening : {"(", "sqrt(", "I(-", "I(a^"}) {
    std::string text;
    for (int k = 0; k < 100'000; ++k) text += opening;
    EXPECT_THAT(error_of([&] { parse_formula(text); }), HasSubstr("nested more than 50 deep"));
  }
  std::string text = "I(a";
  for (int k = 0; k < 501; ++k) text += "+a";
  EXPECT_THAT(error_of([&] { parse_formula(text + ")"); }), HasSubstr("500 operations"));
}

TEST(Terms, PointsAtTheFault) {
  struct Case {
    const char* text;
    std::size_t place;
    const char* problem;
  };
  for (const auto& [text, place, problem] :
       std::vector<Case>{{"", 0, "expected a column"},
                         {"a + ", 4, "expected a column"},
                         {"a b", 2, "backticks"},
                         {"a + x^2", 5, "I(x^2)"},
                         {"a/b", 1, "I(a/b)"},
                         {"y ~ x", 2, "-y y"},
                         {"bs(x)", 0, "spline(x"},
                         {"I(x = 1)", 4, "=="},
                         {"sqrt(a, b)", 6, "one argument"},
                         {"I(tan(x))", 2, "no function"},
                         {"日本 x", 5, "expected + or the end"},
                         {"a + `b", 4, "not closed"},
                         {"a + cubic(b)", 4, "the bases are linear, poly, gaussian"},
                         {"indicators(b)", 0, "there is no basis"},
                         {"poly(a", 6, "expected , or )"},
                         {"poly(a, a)", 8, "named twice"},
                         {"poly(degree=2)", 0, "needs a column"},
                         {"poly(a, count=2)", 8, "its keys are degree, interactions"},
                         {"log(a, base=2)", 7, "takes none"},
                         {"poly(a, degree=two)", 15, "expected a number"},
                         {"poly(a, degree=2, degree=3)", 18, "given twice"},
                         {"poly(a, degree=-1)", 0, "whole number"},
                         {"gaussian(a, centers=1,2)", 22, "[brackets]"},
                         {"gaussian(a, centers=[1,2)", 24, "expected , or ]"},
                         {"fourier(a)", 0, "period is needed"}}) {
    const std::string terms = text;
    const std::string message = error_of([&] { parse_formula(terms); });
    EXPECT_THAT(message, HasSubstr(problem));
    EXPECT_THAT(message, HasSubstr(fmt::format("\n    {}\n    {:{}}^", terms, "", place)));
  }
}

std::string in_backticks(const std::string& name) {
  std::string text = "`";
  for (const char c : name) text.append(c == '`' ? 2 : 1, c);
  return text + '`';
}

int drawn_below(std::size_t count) {
  return *rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(count)));
}

std::string drawn_from(const std::vector<std::string>& choices) {
  return choices[drawn_below(choices.size())];
}

Syntax drawn_piece() {
  Syntax part{Syntax::Kind::basis, drawn_from(kind_names())};
  for (int j = drawn_below(3); j >= 0; --j) {
    part.children.push_back(
        {Syntax::Kind::column, *rc::gen::string<std::string>() + drawn_from({"", "`", " "}) +
                                   std::to_string(j) + drawn_from({"", "`", ")"})});
  }
  for (const Setting& setting : find_kind(part.word)->settings) {
    const std::string& key = setting.key;
    if (key != "period" && drawn_below(2) == 0) continue;
    const double number = drawn_below(1000);
    if (key == "interactions") part.settings[key] = {std::fmod(number, 2)};
    if (key == "degree" || key == "count") part.settings[key] = {3 + number};
    if (key == "width" || key == "period") part.settings[key] = {std::exp(number / 2 - 250)};
    if (key == "centers" && !part.settings.contains("count")) part.settings[key] = {-number, 0.1};
  }
  return part;
}

TEST(Terms, ReadsBackAnyRequestHoweverItIsSpaced) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Syntax> parts(1 + drawn_below(4));
    std::string text;
    const auto put = [&](const std::string& token) {
      text += token + drawn_from({"", " ", "\n\t"});
    };
    for (Syntax& part : parts) {
      part = drawn_piece();
      if (!text.empty()) put("+");
      put(part.word);
      for (const Syntax& column : part.children) {
        put(&column == part.children.data() ? "(" : ",");
        put(in_backticks(column.word));
      }
      for (const auto& [key, values] : part.settings) {
        for (const char* token : {",", key.c_str(), "="}) put(token);
        put(values.size() == 1 ? fmt::to_string(values[0])
                               : fmt::format("[{}]", fmt::join(values, ", ")));
      }
      put(")");
    }
    RC_ASSERT(parsed(text) == shown({Syntax::Kind::sum, "", 0, 0, parts}));
  }));
}

TEST(Terms, TurnsAnyOneSlipIntoValidPiecesOrAUsageError) {
  EXPECT_TRUE(rc::check([] {
    const std::string sound =
        "poly(a, `b c`, degree=3) + sigmoid(d, centers=[1, 2])*log(e + 1) - f";
    for (std::size_t place = 0; place < sound.size(); ++place) {
      std::string text = sound;
      text.replace(place, drawn_below(3),
                   drawn_from({"", "(", ")", ",", "=", "`", "[", "+", "-", "\xff"}));
      try {
        walk(parse_formula(text).root, [](const Syntax& part) {
          if (part.kind != Syntax::Kind::basis) return;
          RC_ASSERT(!part.children.empty());
          RC_ASSERT(fault_in(*find_kind(part.word), part.settings, "").empty());
        });
      } catch (const UsageError& error) {
        RC_ASSERT(std::string(error.what()).ends_with('^'));
      }
    }
  }));
}

}  // namespace
}  // namespace basisfit
