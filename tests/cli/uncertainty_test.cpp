#include <algorithm>

#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

constexpr const char* kSeries = R"(awk 'BEGIN { print "t,y"; for (t = 1; t <= 300; t++) {
  e = 0.9 * e + sin(t * t); print t "," t / 10 + e } }' > s.csv
)";

TEST_F(Cli, KnownErrorsAreNotRescaled) {
  // The weighted mean of 1 ± 1 and 6 ± 2 is 2 ± √0.8, and χ² is 5.
  ok(R"(printf 'y,sd\n1,1\n6,2\n' > d.csv; basisfit summarize d.csv --errors sd -o d.sum)");
  for (const std::string data : {"d.csv --errors sd", "d.sum"}) {
    const Ran ran = ok("basisfit fit --save-model m.json " + data);
    EXPECT_THAT(ran.numbers("std_error"), near({std::sqrt(0.8)}));
    EXPECT_THAT(ran.numbers("p_value"), near({std::erfc(2 / std::sqrt(1.6))}));
    EXPECT_NEAR(ok("basisfit fit --print stats " + data).value("chi2_p_value"),
                std::erfc(std::sqrt(2.5)), 1e-12);
    EXPECT_THAT(
        ok("basisfit predict m.json d.csv --interval prediction").numbers("upper"),
        near({2 + 1.959963984540054 * std::sqrt(1.8), 2 + 1.959963984540054 * std::sqrt(4.8)}));
  }
}

TEST_F(Cli, DiagnosticsAreThoseOfLeavingTheRowOut) {
  const Ran all = ok("basisfit fit data/sine.csv --basis poly --print diagnostics --se hc3");
  const double sigma = ok("basisfit fit data/sine.csv --basis poly --print stats").value("sigma");
  const Ran others =
      ok("sed 2d data/sine.csv | basisfit fit --basis poly --save-model m.json --print stats");
  const Ran without = ok("basisfit predict m.json data/sine.csv");
  const double leverage = 1 - all.numbers("residual")[0] / without.numbers("residual")[0];
  EXPECT_NEAR(all.numbers("leverage")[0], leverage, 1e-11);
  EXPECT_NEAR(all.numbers("studentized")[0],
              all.numbers("residual")[0] / others.value("sigma") / std::sqrt(1 - leverage), 1e-10);
  double moved = 0;
  for (std::size_t i = 0; i < all.numbers("x").size(); ++i)
    moved += std::pow(all.numbers("prediction")[i] - without.numbers("prediction")[i], 2);
  EXPECT_NEAR(all.numbers("cooks_distance")[0], moved / 3 / sigma / sigma, 1e-10);
  EXPECT_THAT(ok("(cat data/sine.csv; echo 3,9) | basisfit fit --save-diagnostics d.csv --plot "
                 "p.svg >/dev/null; cat p.svg")
                  .out,
              HasSubstr(">line 32<"));
}

TEST_F(Cli, AConformalWidthIsAnOrderStatisticOfHeldOutErrors) {
  ok("awk '{ print $0 \",\" (NR == 1 ? \"f\" : NR % 2) }' data/sine.csv > d.csv");
  const std::string lasso =
      "basisfit fit d.csv -x x -y y --solver lasso --lambda 0.01 --convention mean ";
  std::vector<double> sizes;
  for (const char* fold : {"0", "1"}) {
    const Ran ran =
        ok(fmt::format("{} --test-where f={} --print predictions | grep -v train", lasso, fold));
    for (const double residual : ran.numbers("residual")) sizes.push_back(std::abs(residual));
  }
  std::ranges::sort(sizes);
  ok(lasso + "--fold-column f --interval conformal --save-model m.json");
  const Ran ran = ok("basisfit predict m.json --grid 2 --interval conformal --level 0.8");
  EXPECT_NEAR(ran.numbers("upper")[0] - ran.numbers("prediction")[0], sizes[24],
              1e-12);  // ⌈31·0.8⌉ = 25
  expect_refusal("basisfit predict m.json --grid 2 --interval conformal --level 0.99", 1,
                 "needs 99 held-out errors");
}

TEST_F(Cli, TheEffectsOfLevelsAreTheirMeansLessTheMean) {
  ok(R"(printf 'g,y\na,1\na,3\nb,5\nb,7\nb,9\n' > d.csv)");
  for (const std::string flags : {"", "--baseline g=b", "--no-intercept"}) {
    const Ran ran = ok("basisfit fit d.csv --print effects " + flags);
    const std::size_t a = ran.cells("value")[0] == "a" ? 0 : 1;
    EXPECT_NEAR(ran.numbers("effect")[a], -3, 1e-12);
    // The effect of a is 3/5 of a difference of means, and t(3) is 3.18….
    EXPECT_NEAR(ran.numbers("upper")[a], -3 + 3.182446305284263 * 0.6 * std::sqrt(10.0 / 3 * 5 / 6),
                1e-9);
    EXPECT_THAT(ok("basisfit fit d.csv --print parts " + flags).numbers("importance"),
                near({std::sqrt(6.0)}));
  }
}

TEST_F(Cli, CorrelatedResidualsAreAllowedFor) {
  ok(kSeries);
  const Ran ran = ok("basisfit fit s.csv --time t");
  EXPECT_THAT(ran.err, HasSubstr("--se classical"));
  // Noise with a correlation of 0.9 widens a trend's error by √((1 + 0.9)/(1 − 0.9)).
  EXPECT_NEAR(ran.numbers("std_error")[1] /
                  ok("basisfit fit s.csv --time t --se classical").numbers("std_error")[1],
              std::sqrt(19.0), 0.8);
  EXPECT_THAT(ok("basisfit fit s.csv").err, HasSubstr("--time t"));
  EXPECT_EQ(ok("basisfit fit s.csv --time t --se hac").err, "");
  EXPECT_EQ(ok("basisfit fit data/diabetes.csv").err, "");
  EXPECT_NEAR(ok("(head -1 s.csv; tail -n +2 s.csv | sort) | basisfit fit --time t --print stats")
                  .value("autocorrelation"),
              ok("basisfit fit s.csv --time t --print stats").value("autocorrelation"), 1e-12);
  EXPECT_THAT(ok("(head -1 s.csv; tail -n +2 s.csv | sort) | basisfit fit --time t --se hac")
                  .numbers("std_error"),
              near(ok("basisfit fit s.csv --time t --se hac").numbers("std_error"), 1e-9));
}

TEST_F(Cli, AForecastWidensWithTheLeadAndWarnsPastItsHorizon) {
  ok(kSeries);
  ok("basisfit fit s.csv --time t --horizon 20 --cv 12 --basis poly --degree 1,2 --interval "
     "conformal --save-model m.json");
  const Ran ran = ok("basisfit predict m.json --ahead 20 --interval conformal");
  EXPECT_EQ(ran.err.find("warning"), std::string::npos);
  EXPECT_EQ(ran.numbers("t").back(), 320);
  EXPECT_GT(ran.numbers("upper").back() - ran.numbers("lower").back(),
            ran.numbers("upper")[0] - ran.numbers("lower")[0]);
  EXPECT_THAT(ok("basisfit predict m.json --ahead 21 --interval conformal").err,
              HasSubstr("horizon of 20"));
}

TEST_F(Cli, NoConfidentNumberComesFromTooLittle) {
  EXPECT_THAT(ok("basisfit fit data/diabetes.csv -x bmi --cluster sex").err, HasSubstr("--se cr1"));
  ok(R"(printf 'g,y\na,1\na,3\na,4\nb,5\n' > d.csv)");
  EXPECT_THAT(ok("basisfit fit d.csv --se hc3").cells("std_error"),
              testing::ElementsAre(testing::Ne(""), ""));
  expect_refusal("basisfit fit d.csv --interval conformal --cv 2 --print predictions", 1,
                 "held-out errors");
}

TEST_F(Cli, WhatCannotGiveErrorBarsIsRefusedByName) {
  ok("basisfit summarize data/sine.csv -o s.sum");
  for (const std::string flags :
       {"s.sum --time x", "s.sum --se hc1", "s.sum --cluster x", "s.sum --errors x",
        "s.sum --save-model m.json --interval conformal", "s.sum --print diagnostics",
        "data/sine.csv --se hc4", "data/sine.csv --solver ridge --se hc1",
        "data/sine.csv --horizon 2", "data/sine.csv --time x --holdout 0.2",
        "data/sine.csv --time x --select loo", "data/sine.csv --solver lasso --print covariance",
        "data/sine.csv --unseen average"}) {
    const std::string last = flags.substr(flags.rfind("--"));
    expect_refusal("basisfit fit " + flags, 2, last.substr(0, last.find(' ')));
  }
}

TEST_F(Cli, ATerminalGetsOneScaleAndWhatFits) {
  const auto at_terminal = [&](const std::string& command) {
    return ok(fmt::format("script -qec 'basisfit {}' /dev/null", command)).out;
  };
  const std::string fit = at_terminal("fit data/diabetes.csv --log-target --cv 5 --se hc3");
  for (const char* text : {"cv_rmse", "robust (hc3)", "logarithms"})
    EXPECT_THAT(fit, HasSubstr(text));
  EXPECT_EQ(fit.find("cv_mse"), std::string::npos);
  EXPECT_THAT(at_terminal("path data/diabetes.csv --solver ridge --standardize --lambda 1,2"),
              HasSubstr("Left out for lack of room"));
}

TEST_F(Cli, ABacktestLearnsAPriorsScaleFromThePast) {
  const auto score = [&](const std::string& flags) {
    return ok("basisfit fit data/sine.csv --time x --cv 3 --print stats " + flags).value("cv_mse");
  };
  const std::string part = "gaussian(x, centers=[0, 0.2, 0.4, 0.6, 0.8, 1])";
  EXPECT_NEAR(score("--prior gaussian --terms '" + part + "'"),
              score("--terms 'shrink(" + part + ")'"), 1e-5);
}

TEST_F(Cli, RowsThatShareATimeAreSummedFirst) {
  // With no lag, that is clustering by time, but for the factor G/(G − 1)·(N − 1)/N.
  const std::string fit = "basisfit fit data/stores.csv -y sales -x price ";
  const double rows = ok(fit + "--print stats").value("rows");
  const double weeks =
      std::stod(ok("tail -n+2 data/stores.csv | cut -d, -f2 | sort -u | wc -l").out);
  EXPECT_NEAR(ok(fit + "--cluster week --se cr1").numbers("std_error")[1] /
                  ok(fit + "--time week --se hac:0").numbers("std_error")[1],
              std::sqrt(weeks / (weeks - 1) * (rows - 1) / rows), 1e-10);
}

TEST_F(Cli, ABacktestsFoldsDoNotDependOnTheUnitOfTime) {
  const auto score = [&](const std::string& step, const std::string& horizon) {
    return ok("awk 'BEGIN { print \"t,y\"; for (i = 0; i < 30; i++) print i * " + step +
              " \",\" i + sin(i * i) }' |"
              "basisfit fit --time t --cv 5 --print stats --horizon " +
              horizon)
        .value("cv_mse");
  };
  EXPECT_NEAR(score("0.1", "0.2"), score("1", "2"), 1e-10);
  EXPECT_NEAR(score("0.07", "0.21"), score("1", "3"), 1e-10);
}

TEST_F(Cli, ClustersThatShowNoVarianceSaySo) {
  const Ran ran =
      ok("basisfit fit data/houses.csv -y price -x district --cluster district --save-model "
         "m.json; basisfit show m.json --print parts; basisfit predict m.json --grid district "
         "--interval confidence");
  EXPECT_THAT(ran.err, testing::HasSubstr("no standard error"));
}

}  // namespace

}  // namespace basisfit
