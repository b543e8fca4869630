#include <numbers>

#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;
using testing::Not;

class Book : public Cli {
 protected:
  static constexpr const char* kBayes =
      "data/wave.csv --basis poly --prior gaussian --noise-sd 0.3 --prior-scale 14 "
      "--penalize-intercept --no-standardize";
};

TEST_F(Book, ARangeIsEveryWholeNumberBetween) {
  const std::string path = "basisfit path data/wave.csv --basis poly --degree ";
  EXPECT_EQ(ok(path + "0:2,7").out, ok(path + "0,1,2,7").out);
  for (const char* range : {"3:1", "0.5:2", "1:2:3", "1:1e9"})
    expect_refusal(path + range, 2, "--degree");
}

TEST_F(Book, TheEvidenceIsTheDensityOfTheTargetsUnderThePrior) {
  const Ran rows = ok("cat data/wave.csv");
  const std::vector<double> x = rows.numbers("x");
  std::vector<double> expected(10);
  for (int degree = 0; degree <= 9; ++degree) {
    std::vector covariance(10, std::vector<double>(10));
    for (int i = 0; i < 100; ++i) {
      double& entry = covariance[i / 10][i % 10] = i % 11 == 0 ? 0.09 : 0;
      for (int power = 0; power <= degree; ++power)
        entry += 196 * std::pow(x[i / 10] * x[i % 10], power);
    }
    // Each target in turn, given those before it.
    std::vector<double> y = rows.numbers("y");
    for (int k = 0; k < 10; ++k) {
      expected[degree] -=
          (std::log(2 * std::numbers::pi * covariance[k][k]) + y[k] * y[k] / covariance[k][k]) / 2;
      for (int i = k + 1; i < 10; ++i) {
        const double share = covariance[i][k] / covariance[k][k];
        y[i] -= share * y[k];
        for (int j = k; j < 10; ++j) covariance[i][j] -= share * covariance[k][j];
      }
    }
  }
  EXPECT_THAT(ok(fmt::format("basisfit path {} --degree 0:9", kBayes)).numbers("log_evidence"),
              near(expected, 1e-8));
  EXPECT_EQ(ok(fmt::format("basisfit fit {} --degree 0:9 --select evidence --print stats", kBayes))
                .value("degree"),
            std::ranges::max_element(expected) - expected.begin());
  expect_refusal("basisfit fit data/wave.csv --basis poly --degree 0:3 --select evidence", 2,
                 "--prior gaussian");
}

TEST_F(Book, DrawsScatterAsTheConfidenceBandSays) {
  for (const std::string& flags :
       {fmt::format("{} --degree 12", kBayes), std::string("data/sine.csv --basis smooth")}) {
    ok(fmt::format("basisfit fit {} --save-model m.json", flags));
    const Ran point = ok("basisfit predict m.json --at x=0.3 --interval confidence --draws 4000");
    std::vector<double> draws;
    for (const std::string& cell : Ran::cells_of(point.lines()[1]))
      draws.push_back(std::stod(cell));
    double sum = 0, squares = 0;
    for (std::size_t k = 4; k < draws.size(); ++k) {
      sum += draws[k];
      squares += std::pow(draws[k] - draws[1], 2);
    }
    const double sd = (draws[3] - draws[1]) / 1.959964;
    EXPECT_NEAR(sum / 4000, draws[1], 0.06 * sd) << flags;
    EXPECT_NEAR(std::sqrt(squares / 4000), sd, 0.05 * sd) << flags;
  }
}

TEST_F(Book, ADrawIsOneCurveThatTheSeedFixes) {
  ok("basisfit fit data/wave.csv --save-model m.json");
  const std::string predict = "basisfit predict m.json --grid 3 --draws 2";
  const std::vector<double> line = ok(predict).numbers("draw2");
  EXPECT_NEAR(line[1], (line[0] + line[2]) / 2, 1e-12);
  EXPECT_EQ(ok(predict + "0").numbers("draw2"), line);
  EXPECT_NE(ok(predict + " --seed 2").numbers("draw2"), line);
  ok("basisfit fit data/wave.csv --solver lasso --lambda 1 --save-model m.json");
  expect_refusal(predict, 2, "--draws needs a covariance");
}

TEST_F(Book, PicturesHaveTheKnownCurveTheRangesAndNoRoundingNoise) {
  const std::string fit = "basisfit fit data/wave.csv --basis poly --plot p.gp --degree ";
  ok(fit + "3 --plot-curve 't^2 + pi' --plot-x -1:2 --plot-y -3:8; gnuplot p.gp");
  for (const char* text : {"xrange [-1.0:2.0]", "yrange [-3.0:8.0]", "\n2 7.14159", "residual"})
    EXPECT_THAT(read("p.gp"), HasSubstr(text));
  ok(fit + "9");
  EXPECT_THAT(read("p.gp"), Not(HasSubstr("residual")));
  expect_refusal(fit + "3 --plot-curve 'a*x'", 2, "second variable");
  expect_refusal("basisfit fit data/houses.csv -y price --plot p.gp --plot-curve x", 2,
                 "one numeric input");
  expect_refusal("basisfit fit data/wave.csv --plot-x 0:1", 2, "needs --plot");
}

TEST_F(Book, APathDrawsItsFitsAndItsErrorsInTheTargetsUnit) {
  const Ran path =
      ok("basisfit path data/wave.csv --basis poly --degree 0:1 --plot e.gp --plot-fits f.gp; "
         "gnuplot e.gp f.gp > /dev/null");
  EXPECT_THAT(
      read("e.gp"),
      HasSubstr(fmt::format("\n1 {:.12f}", std::sqrt(path.numbers("mse")[1])).substr(0, 14)));
  const double mean = ok("basisfit fit data/wave.csv --basis poly --degree 0").numbers("weight")[0];
  EXPECT_THAT(read("f.gp"), HasSubstr(fmt::format("\n1 {:.12f}", mean - 5e-13).substr(0, 7)));
  for (const char* flags :
       {"data/loans.csv -y repaid -x age", "data/houses.csv -y price --standardize",
        "data/waves.csv --by set --lambda 1,2"})
    ok(fmt::format("basisfit path {} --solver lasso --plot-fits f.gp; gnuplot f.gp", flags));
}

TEST_F(Book, MessagesOfAKindShareALine) {
  write_rows("a,b,c,d,e,p,q,r,y", 40, R"(u, 2 * u, w, u + w, 5, "p", "q", "r", e)");
  const std::string said = ok("basisfit fit d.csv").err;
  EXPECT_EQ(std::ranges::count(said, '\n'), 2) << said;
  EXPECT_THAT(said, HasSubstr(R"(3 terms get weight 0: "b", "d", "e")"));
  EXPECT_THAT(said, HasSubstr(R"(likewise "q", "r")"));
  EXPECT_THAT(ok("basisfit fit d.csv --verbose").err,
              HasSubstr(R"(term "e" gets weight 0: it is constant)"));
}

}  // namespace
}  // namespace basisfit
