#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

constexpr const char* kHouseModel =
    "basisfit fit data/houses.csv -y price --log-target --terms 'log(area)*district + spline(age, "
    "count=4) + poly(area, rooms)' ";

TEST_F(Cli, ASavedModelShowsTheTablesOfItsFit) {
  ok(kHouseModel + std::string("--cv 5 --save-model m.json"));
  for (const std::string table : {"weights", "stats", "parts", "effects", "covariance"})
    EXPECT_EQ(ok("basisfit show m.json --print " + table).out,
              ok(kHouseModel + ("--cv 5 --print " + table)).out);
  EXPECT_THAT(ok("basisfit show m.json --format table").out, HasSubstr("flags    --target price"));
  EXPECT_THAT(ok("cat m.json").out, testing::Not(HasSubstr("houses")));
}

TEST_F(Cli, ContributionsAddUpAndAverageZero) {
  const Ran ran = ok(
      "basisfit fit data/houses.csv -y price --terms 'area*district + smooth(age)' --save-model - |"
      "basisfit predict - data/houses.csv --contributions");
  std::vector<double> sums = ran.numbers("(mean)");
  for (const char* part : {"area", "district", "area:district", "smooth(age)"}) {
    double total = 0;
    const std::vector<double> own = ran.numbers(part);
    for (std::size_t i = 0; i < own.size(); ++i) {
      sums[i] += own[i];
      total += own[i];
    }
    EXPECT_NEAR(total, 0, 1e-7) << part;
  }
  EXPECT_THAT(sums, near(ran.numbers("prediction"), 1e-9));
}

TEST_F(Cli, ADerivativeIsTheSlopeOfThePredictions) {
  for (const std::string terms :
       {"poly(area, age, degree=3)", "gaussian(area)*district", "sigmoid(area) + rbf(area, age)",
        "spline(sqrt(area))", "fourier(area, period=70) + log(area)", "smooth(area, age, count=5)",
        "I(age/area) + exp(-area/50) + max(area, 90)"}) {
    const Ran ran = ok(fmt::format(
        "basisfit fit data/houses.csv -y price --log-target --terms '{}' --save-model - |"
        "basisfit predict - --grid area=99.999:100.001:3 --derivative area",
        terms));
    const std::vector<double> values = ran.numbers("prediction");
    EXPECT_NEAR(ran.numbers("derivative")[1], (values[2] - values[0]) / 0.002, 1e-5) << terms;
  }
}

TEST_F(Cli, AnInverseLeadsBackToTheValue) {
  ok("basisfit fit data/houses.csv -y price --terms 'log(area)' --save-model m.json");
  const Ran inverse =
      ok("printf 'price\\n300\\n' | basisfit predict m.json --inverse --interval confidence");
  const Ran back = ok(fmt::format(
      "printf 'area\\n{}\\n{}\\n{}\\n' | basisfit predict m.json --interval confidence",
      inverse.cells("estimate")[0], inverse.cells("lower")[0], inverse.cells("upper")[0]));
  EXPECT_THAT((std::vector{back.numbers("prediction")[0], back.numbers("upper")[1],
                           back.numbers("lower")[2]}),
              near({300, 300, 300}, 1e-8));
  const Ran twice =
      ok("basisfit fit data/sine.csv --basis poly --degree 3 --save-model m.json >/dev/null\n"
         "printf 'y\\n0.5\\n9\\n' | basisfit predict m.json --inverse");
  EXPECT_THAT(twice.cells("estimate"), testing::ElementsAre("", ""));
  EXPECT_THAT(twice.err, testing::AllOf(HasSubstr("several inputs"), HasSubstr("no input")));
}

TEST_F(Cli, AGridHoldsOtherInputsAtTheirMeans) {
  const Ran ran = ok(R"(printf 'a,b,g,y\n0,1,p,1\n1,2,p,4\n0,6,q,16\n1,3,p,5\n2,3,q,17\n' |
    basisfit fit --save-model m.json >/dev/null; basisfit predict m.json --grid a=0:1:2 --grid g)");
  EXPECT_THAT(ran.numbers("prediction"),
              near({3, 5, 13, 15}, 1e-9));  // y = 2a + b + 10·[q], at b = 3
  EXPECT_THAT(ok("basisfit predict m.json --grid a=0:1:2 --at b=0").numbers("prediction"),
              near({0, 2}, 1e-9));
}

TEST_F(Cli, AModelOfTheFirstReleaseSaysWhatItLacks) {
  ok("cp " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version1.json") + " m.json");
  EXPECT_THAT(ok("basisfit show m.json").header(), HasSubstr("term,weight"));
  EXPECT_THAT(ok("basisfit export m.json --as python").out, HasSubstr("def predict(row)"));
  expect_refusal("basisfit show m.json --print parts", 1, "earlier release");
  expect_refusal("basisfit show m.json --print stats", 1, "earlier release");
}

TEST_F(Cli, EffectsAreDrawnByImportanceAndSeasonsForOnePeriod) {
  const std::string script = ok("basisfit fit data/houses.csv -y price --terms 'age + district + "
                                "area' --plot-effects e.gp >/dev/null; grep 'set title' e.gp")
                                 .out;
  EXPECT_THAT(script, testing::ContainsRegex("area.*district.*age"));
  const std::vector<double> values =
      ok("basisfit fit data/houses.csv -y price --terms 'fourier(area, period=7)' --print effects "
         "--format tsv | cut -f3")
          .numbers("value");
  EXPECT_NEAR(values.back() - values.front(), 7, 1e-12);
}

TEST_F(Cli, TheRecordedFormulaGivesTheSameFit) {
  for (const std::string basis : {"gaussian --centers 0,0.1,0.9", "gaussian --count 1",
                                  "sigmoid --count 4", "spline --count 5", "poly --degree 4"}) {
    const Ran first = ok("basisfit fit data/sine.csv --save-model m.json --basis " + basis);
    const Ran again = ok(
        R"sh(basisfit fit data/sine.csv --terms "$(sed -n 's/.*"formula": *"\([^"]*\)".*/\1/p' m.json)")sh");
    EXPECT_THAT(again.numbers("weight"), near(first.numbers("weight"), 1e-8)) << basis;
  }
}

TEST_F(Cli, AnExportTakesForAGapWhatTheModelDoes) {
  write("d.csv", "g,x,y\nEU,1,1\nEU,3,3\nEU,-999,3\nNA,3,5\nNA,5,7\n");
  ok("basisfit fit d.csv --no-default-na --na -999 --missing impute --save-model m.json");
  const Ran ran = ok(
      R"sh(basisfit export m.json --as python > m.py; python3 -Bc 'import m; print(m.predict({"g": "NA", "x": -999}))')sh");
  EXPECT_NEAR(std::stod(ran.out), 5, 1e-9);
}

TEST_F(Cli, AnExactFitKeepsItsInfiniteLikelihood) {
  write("d.csv", "x,y\n1,3\n2,3\n3,3\n4,3\n");
  const Ran fitted = ok("basisfit fit d.csv --print stats --save-model m.json");
  EXPECT_THAT(fitted.out, HasSubstr("aic,-inf"));
  EXPECT_EQ(ok("basisfit show m.json --print stats").out, fitted.out);
}

}  // namespace
}  // namespace basisfit
