#include "formula/parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "basis/kinds/list.h"
#include "harness/heard.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

/// "poly[a|b] degree:3; linear[c]; "
std::string shown(const std::vector<PartRequest>& parts) {
  std::string text;
  for (const PartRequest& part : parts) {
    text += fmt::format("{}[{}]", part.kind, fmt::join(part.columns, "|"));
    for (const auto& [key, values] : part.settings) {
      text += fmt::format(" {}:{}", key, fmt::join(values, "|"));
    }
    text += "; ";
  }
  return text;
}

std::string parsed(const std::string& text) { return shown(parse_terms(text)); }

TEST(Terms, ReadsBasesKeysAndPlainColumns) {
  EXPECT_EQ(parsed("poly(day, degree=2) + fourier(day, period=365.25) + log(price) + region"),
            "poly[day] degree:2; fourier[day] period:365.25; log[price]; linear[region]; ");
  EXPECT_EQ(parsed("gaussian(x,centers=[-1,1e+2])+poly"),
            "gaussian[x] centers:-1|100; linear[poly]; ");
  EXPECT_EQ(parsed("poly(a, b, no-interactions)"), "poly[a|b] interactions:0; ");
  EXPECT_EQ(parsed("poly(a, no-interactions=false)"), "poly[a] interactions:1; ");
  EXPECT_EQ(parsed("`a + b` + `it``s` + größe.m2"),
            "linear[a + b]; linear[it`s]; linear[größe.m2]; ");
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
                         {"a * b", 2, "backticks"},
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
    const std::string message = error_of([&] { parse_terms(terms); });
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

PartRequest drawn_piece() {
  PartRequest part{drawn_from(kind_names()), {}, {}};
  for (int j = drawn_below(3); j >= 0; --j) {
    part.columns.push_back(*rc::gen::string<std::string>() + drawn_from({"", "`", " "}) +
                           std::to_string(j) + drawn_from({"", "`", ")"}));
  }
  for (const Setting& setting : find_kind(part.kind)->settings) {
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
    std::vector<PartRequest> parts(1 + drawn_below(4));
    std::string text;
    const auto put = [&](const std::string& token) {
      text += token + drawn_from({"", " ", "\n\t"});
    };
    for (PartRequest& part : parts) {
      part = drawn_piece();
      if (!text.empty()) put("+");
      put(part.kind);
      for (const std::string& column : part.columns) {
        put(&column == part.columns.data() ? "(" : ",");
        put(in_backticks(column));
      }
      for (const auto& [key, values] : part.settings) {
        for (const char* token : {",", key.c_str(), "="}) put(token);
        put(values.size() == 1 ? fmt::to_string(values[0])
                               : fmt::format("[{}]", fmt::join(values, ", ")));
      }
      put(")");
    }
    RC_ASSERT(parsed(text) == shown(parts));
  }));
}

TEST(Terms, TurnsAnyOneSlipIntoValidPiecesOrAUsageError) {
  EXPECT_TRUE(rc::check([] {
    const std::string sound = "poly(a, `b c`, degree=3) + sigmoid(d, centers=[1, 2]) + e";
    for (std::size_t place = 0; place < sound.size(); ++place) {
      std::string text = sound;
      text.replace(place, drawn_below(3),
                   drawn_from({"", "(", ")", ",", "=", "`", "[", "+", "-", "\xff"}));
      try {
        for (const PartRequest& part : parse_terms(text)) {
          RC_ASSERT(!part.columns.empty());
          RC_ASSERT(fault_in(*find_kind(part.kind), part.settings, "").empty());
        }
      } catch (const UsageError& error) {
        RC_ASSERT(std::string(error.what()).ends_with('^'));
      }
    }
  }));
}

}  // namespace
}  // namespace basisfit
