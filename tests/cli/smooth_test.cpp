#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

// With a knot at every value this is the smoothing spline. The figures are those of mgcv 1.9:
// gam(y ~ s(x, bs = "cr", k = 29), knots = list(x = sort(unique(x))), method = "REML").
TEST_F(Cli, ASmoothIsMgcvsSmoothingSpline) {
  const Ran ran =
      ok("basisfit fit data/sine.csv --terms 'smooth(x, count=40)' --print predictions --interval "
         "confidence --save-stats s.csv");
  EXPECT_NEAR(ran.numbers("prediction")[0], -0.35231814, 1e-6);
  EXPECT_NEAR(ran.numbers("prediction")[14], 0.59302089, 1e-6);
  EXPECT_NEAR(ran.numbers("upper")[14], 0.59302089 + 1.95996398 * 0.07716096, 1e-6);
  EXPECT_NEAR(ok("cat s.csv").value("df"), 7.653722, 1e-4);
  EXPECT_NEAR(ok("cat s.csv").value("noise_sd"), 0.19206487, 1e-6);
}

// Those of nlme: lme(sales ~ price + week, random = ~ 1 | store), and ranef.
TEST_F(Cli, AShrunkCategoryIsNlmesRandomIntercept) {
  const Ran ran =
      ok("sed 2,18d data/stores.csv | basisfit fit -y sales --terms 'price + week + shrink(store)' "
         "--save-model m.json | sed -n 1,6p");
  EXPECT_THAT(ran.numbers("weight"),
              near({300.16322, -19.732284, 1.004669, 36.71932, 8.23267}, 1e-4));
  EXPECT_NEAR(ran.numbers("std_error")[0], 6.236738, 1e-4);
  EXPECT_NEAR(ran.numbers("std_error")[1], 0.591013, 1e-5);
  EXPECT_THAT(
      ok("printf 'store,price,week\\nnew,0,0\\n' | basisfit predict m.json").numbers("prediction"),
      near({ran.numbers("weight")[0]}, 1e-9));
}

// In balanced groups REML is the analysis of variance: each mean keeps 1 − MS within/MS between of
// its distance from the grand mean. So many levels are integrated out, and few are not.
TEST_F(Cli, BalancedLevelsShrinkByTheRatioOfMeanSquares) {
  for (const int levels : {8, 3000}) {
    ok(fmt::format(
        R"(awk 'BEGIN {{ print "g,y"; for (g = 0; g < {}; g++) for (s = -1; s < 2; s += 2)
      print g "," (g % 2 ? 2 : -2) + s }}' > d.csv)",
        levels));
    const double within = 2, between = 8.0 * levels / (levels - 1);
    const Ran ran = ok("basisfit fit d.csv --terms 'shrink(factor(g))' --print predictions");
    EXPECT_NEAR(ran.numbers("prediction")[0], -2 * (1 - within / between), 1e-5) << levels;
  }
}

// That prior has a search of its own, over the singular values.
TEST_F(Cli, OneShrunkPartIsTheGaussianPrior) {
  const std::string fit = "basisfit fit data/sine.csv --interval prediction --print predictions ";
  EXPECT_THAT(ok(fit + "--terms 'shrink(gaussian(x))'").numbers("upper"),
              near(ok(fit + "--basis gaussian --prior gaussian").numbers("upper"), 1e-5));
}

TEST_F(Cli, SmoothsDoNotDependOnUnitsOrOrigins) {
  ok(R"(awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $1 = 1.7e9 + 1024 * $1; $3 /= -4096; $5 *= 1e6 } 1' \
        data/houses.csv > moved.csv)");
  for (const std::string model :
       {"--basis smooth", "--basis auto",
        "--terms 'smooth(area, age, count=5) + smooth(rooms):district'"}) {
    const std::string flags = " -y price --print predictions " + model;
    std::vector<double> moved = ok("basisfit fit moved.csv" + flags).numbers("prediction");
    for (double& value : moved) value /= 1e6;
    // Turning an input round may move a knot by one value.
    EXPECT_THAT(moved, near(ok("basisfit fit data/houses.csv" + flags).numbers("prediction"), 3))
        << model;
  }
  ok(R"(awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $1 = 1.7e9 + 1024 * $1 } 1' data/houses.csv > moved.csv)");
  const std::string flags = " -y price --print predictions --basis smooth";
  EXPECT_THAT(ok("basisfit fit moved.csv" + flags).numbers("prediction"),
              near(ok("basisfit fit data/houses.csv" + flags).numbers("prediction"), 1e-4));
}

TEST_F(Cli, SmoothsKeepTheirShapes) {
  const auto curve = [&](const std::string& part, const std::string& grid) {
    return ok(fmt::format("basisfit fit data/sine.csv --terms '{}' --save-model - | basisfit "
                          "predict - --grid {}",
                          part, grid))
        .numbers("prediction");
  };
  const std::vector<double> falling = curve("smooth(x, decreasing)", "200");
  for (std::size_t k = 1; k < falling.size(); ++k) EXPECT_LE(falling[k], falling[k - 1] + 1e-12);
  EXPECT_GT(falling.front() - falling.back(), 0.5);
  const std::vector<double> turns = curve("smooth(x, period=1)", "0.25:3.25:4");
  EXPECT_THAT(turns, testing::Each(testing::DoubleNear(turns[0], 1e-12)));
  EXPECT_NEAR(turns[0], 1, 0.2);
  const std::vector<double> beyond = curve("smooth(x)", "2:4:3");
  EXPECT_NEAR(beyond[2] - beyond[1], beyond[1] - beyond[0], 1e-9);
}

TEST_F(Cli, AScaleMayGoToEitherEnd) {
  ok(R"(awk 'BEGIN { print "x,line,wave"; for (i = 0; i < 200; i++)
        print i "," 3 * i + (i % 2 ? 1 : -1) "," sin(i / 5) }' > d.csv)");
  const Ran line = ok("basisfit fit d.csv -y line --terms 'smooth(x)' --print parts --strict");
  EXPECT_NEAR(line.numbers("df")[0], 1, 1e-3);
  EXPECT_THAT(ok("basisfit fit d.csv -y wave --terms 'smooth(x)'").err, HasSubstr("higher count"));
}

TEST_F(Cli, TheAutomaticBasisFindsAPairAndPrintsItsFormula) {
  ok(R"(awk 'BEGIN { print "a,b,idle,y"; for (i = 0; i < 600; i++) { a = sin(i); b = cos(i * i);
        print a "," b "," sin(i * i * i) "," a * b + sin(7 * i * i) / 20 } }' > d.csv)");
  const Ran chosen = ok("basisfit fit d.csv --basis auto --print stats 2> log");
  EXPECT_LT(chosen.value("rmse"), 0.04);
  const Ran again = ok("eval \"basisfit fit d.csv --print stats $(grep -o -- '--terms .*' log)\"");
  EXPECT_NEAR(again.value("rss"), chosen.value("rss"), 1e-9);
}

}  // namespace
}  // namespace basisfit
