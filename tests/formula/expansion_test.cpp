#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "basis/learned.h"
#include "design/scan.h"
#include "harness/heard.h"
#include "support/text.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The table of model_matrix.R.
std::string formula_table() {
  return csv_of("a,b,c,g,h,k,y", 120, [](int i) {
    return fmt::format("{},{},{},{},{},k{},{}", i % 7 + 1, i * i % 11 - 3, i % 13 / 4.0,
                       "abc"[i % 3], "AB"[i / 3 % 2], i / 6 % 4, i);
  });
}

std::vector<std::string> terms_of(const std::string& formula,
                                  const std::string& table = formula_table()) {
  return Learned(table, per_column(formula)).names();
}

/// Per term, with its factors sorted, the sum of sin(row) times it.
std::map<std::string, double> column_sums(const std::string& formula) {
  Learned learned(formula_table(), per_column(formula));
  const Basis basis = learned.basis.as_named(learned.schema);
  const arma::vec sums = sum_over_rows(learned.dataset(), basis, arma::vec(basis.size() + 1),
                                       [](arma::vec& total, const DesignBlock& block) {
                                         total += block.terms.full().t() * arma::sin(block.targets);
                                       });
  std::map<std::string, double> by_name;
  for (const std::string& name : learned.names()) {
    std::vector<std::string> factors = split_list(name, '*');
    std::ranges::sort(factors);
    by_name.emplace(fmt::format("{}", fmt::join(factors, "*")), sums(by_name.size() + 1));
  }
  return by_name;
}

// MODEL_MATRIX may name a longer list that model_matrix.R has written.
TEST(Formulas, GiveTheColumnsOfRsModelMatrix) {
  const char* longer = std::getenv("MODEL_MATRIX");
  std::ifstream cases(longer != nullptr ? longer
                                        : BASISFIT_SOURCE_DIR "/tests/formula/model_matrix.tsv");
  int count = 0;
  for (std::string line; std::getline(cases, line); ++count) {
    const std::vector<std::string> cells = split_list(line, '\t');
    SCOPED_TRACE(cells[0]);
    std::map<std::string, double> ours = column_sums(cells[0]);
    EXPECT_EQ(ours.size(), cells.size() - 1);
    for (const std::string& cell : std::span(cells).subspan(1)) {
      const std::vector<std::string> column = split_list(cell, ' ');
      const double expected = std::stod(column[1]);
      EXPECT_NEAR(ours[column[0]], expected, 1e-9 * (1 + std::abs(expected))) << column[0];
    }
  }
  EXPECT_GE(count, 40);
}

TEST(Formulas, PutTheFirstFactorFastestAndProductsLast) {
  EXPECT_THAT(terms_of("poly(a):h + h + g"),
              ElementsAre("h=B", "g=b", "g=c", "a*h=A", "a^2*h=A", "a*h=B", "a^2*h=B"));
}

TEST(Formulas, TheDotIsWhatHasNoOtherBasis) {
  EXPECT_THAT(terms_of(". - g - k"), ElementsAre("a", "b", "c", "h=B"));
  EXPECT_THAT(terms_of("poly(b) + . - (g + h + k)"), ElementsAre("b", "b^2", "a", "c"));
  EXPECT_THAT(terms_of("gaussian(., count=1) + log(a) + . - k - c"),
              ElementsAre("b:gauss1", "log(a)", "g=b", "g=c", "h=B"));
  EXPECT_THAT(terms_of("a..c + I(a/ (c+1))"), ElementsAre("a", "b", "c", "a/(c+1)"));
}

TEST(Formulas, AColumnThatIsRemovedIsNotRead) {
  const Learned learned("id,x,y\n12 m2,1,2\n,2,3\n7,3,5\n", per_column(". - id"));
  ASSERT_EQ(learned.schema.inputs.size(), 1);
  EXPECT_EQ(learned.schema.inputs[0].name, "x");
}

TEST(Formulas, ARemovalInBracketsStaysInThem) {
  const std::string table = "a,b,y\n1,2,3\n2,1,5\n4,3,4\n";
  EXPECT_THAT(terms_of("(. - a) + .", table), ElementsAre("b", "a"));
  EXPECT_THAT(terms_of("poly(., degree=1) + (a*b - a - b)", table), ElementsAre("a", "b", "a*b"));
}

TEST(Formulas, ExpressionsThatReadAlikeStayApart) {
  EXPECT_THAT(terms_of("abs(`a-b`) + abs(a-b) + a:b", "a,b,a-b,y\n1,2,7,3\n2,1,5,5\n"),
              ElementsAre("abs(a-b)", "abs(a-b)_2", "a*b"));
}

TEST(Formulas, ANumberAloneIsAColumnAndANameBeatsAComparison) {
  EXPECT_THAT(terms_of("2 + log(1) + I(a*2)"), ElementsAre("b", "log(a)", "a*2"));
  EXPECT_THAT(terms_of("poly(a>b)", "a,b,a>b,y\n1,2,3,4\n2,1,5,6\n").size(), 2);
  EXPECT_THAT(Learned("a,b,a>b,y\n1,2,3,4\n2,1,5,6\n", per_column("poly(a>b)")).at({3}),
              ElementsAre(3, 9));
}

TEST(Formulas, CalendarTermsAndFactorsComeInOrderOfValue) {
  // A Saturday, a Monday and a Sunday.
  const std::string dates =
      "d,n,y\n2024-11-30T23:00,10,1\n2025-02-03T07:00,9,2\n2025-10-05T10:59,100,4\n";
  EXPECT_THAT(
      terms_of("month(d) + weekday(d) + hour(d) + factor(year(d)) + factor(n)", dates),
      ElementsAre("month(d)=10", "month(d)=11", "weekday(d)=6", "weekday(d)=7", "hour(d)=10",
                  "hour(d)=23", "factor(year(d))=2025", "factor(n)=10", "factor(n)=100"));
}

TEST(Formulas, AnErrorSaysHowToWriteIt) {
  for (const auto& [formula, advice] : std::map<std::string, std::string>{
           {"g:g", "a category with itself"},
           {"g*factor(g)", "a category with itself"},
           {"a*a", "I(a^2)"},
           {"a + b - c", "removes nothing"},
           {"a*b - a:c", "removes nothing"},
           {". - y", "removes nothing"},
           {"a - 1", "--no-intercept"},
           {"0 + a", "--no-intercept"},
           {"I(g + 1)", "needs numbers"},
           {"month(a)", "column of dates"},
           {"I(1 + 2)", "a constant"},
           {"a - a", "leaves no term"},
           {"sqrt(.)", "the dot"},
           {"a:b:c:g:h:k:log(a):sqrt(a):exp(a)", "8 factors"},
           {"spline(a, count=2000):spline(b, count=2000)", "the limit is 1000000"}}) {
    const std::string text = formula;
    EXPECT_THAT(error_of([&] { terms_of(text); }), HasSubstr(advice)) << formula;
  }
}

TEST(Formulas, NamedTermsAreTheSumsOfWorkingOnesThatTheMapSays) {
  for (const char* formula :
       {"poly(a)*g", "g + poly(a):g", "poly(a):g", "a*b*g", "poly(a, b)*c*h - c", "b + a:b",
        "g*h + a:g:h", "spline(c, count=4)*poly(a)"}) {
    const Learned learned(formula_table(), per_column(formula));
    const Basis named = learned.basis.as_named(learned.schema);
    const TermMap map = learned.basis.map_to(named).value();
    for (const double level : {0, 1}) {
      std::vector<double> point;
      for (const Input& input : learned.schema.inputs)
        point.push_back(input.is_category() ? level : 1.3 + 0.4 * point.size());
      const arma::mat working = learned.basis.evaluate(point, point.size()).full();
      const std::vector<Wide> mapped = map.terms(std::vector<Wide>(working.begin(), working.end()));
      const arma::mat expected = named.evaluate(point, point.size()).full();
      for (std::size_t j = 0; j < mapped.size(); ++j)
        EXPECT_NEAR(mapped[j], expected[j], 1e-10) << formula << " " << j;
    }
  }
}

TEST(Formulas, AProductWithACategoryIsLocal) {
  const Learned learned(formula_table(), per_column("spline(c, count=8):k"));
  const MixedMatrix terms = learned.basis.evaluate(std::vector{1.0, 2.0}, 2);
  EXPECT_EQ(terms.local.n_cols, 4);
  EXPECT_EQ(terms.width, 33);
}

}  // namespace

}  // namespace basisfit
