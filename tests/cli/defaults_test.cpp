#include <algorithm>

#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Ne;
using testing::Not;

/// 30 firms over 6 years. The first 10 are treated, and gain 2 from 2004 on.
constexpr const char* kEventPanel = R"(awk 'BEGIN { print "firm,year,treat,x,y"
  for (f = 0; f < 30; f++) for (t = 2001; t <= 2006; t++) { i++; x = sin(3 * i)
    print f "," t "," (f < 10) "," x "," 3 * sin(f) + t % 4 + x + 2 * (f < 10 && t > 2003) + sin(i * i) / 9 }
}' > p.csv
)";

class Defaults : public Cli {
 protected:
  static std::vector<double> widths(const Ran& ran) {
    std::vector<double> found = ran.numbers("upper");
    std::ranges::transform(found, ran.numbers("lower"), found.begin(), std::minus());
    return found;
  }
};

TEST_F(Defaults, ManyEvenClustersKeepTheUsualErrors) {
  write_rows("g,x,y", 600, "i % 100, u, u + sin(i % 100) + e");
  const Ran ran = ok("basisfit fit d.csv -x x --cluster g");
  EXPECT_EQ(ran.out, ok("basisfit fit d.csv -x x --cluster g --se cr1").out);
  EXPECT_THAT(ran.err, Not(HasSubstr("jackknife")));
}

TEST_F(Defaults, OneTreatedClusterGivesNoTest) {
  write_rows("k,g,treated,x,y", 800, "int(i / 400), i % 40, i % 40 == 7, u, u + sin(i % 40) + e");
  for (const std::string flags : {"", " --loss huber", " --by k"}) {
    const Ran ran = ok("basisfit fit d.csv -x treated,x --cluster g" + flags);
    for (const char* column : {"std_error", "p_value", "lower"}) {
      EXPECT_EQ(ran.cells(column).at(1), "") << flags;
      EXPECT_NE(ran.cells(column).at(2), "") << flags;
    }
  }
  ok("basisfit fit d.csv -x treated,x --cluster g --save-model m.json");
  EXPECT_THAT(
      ok(R"(printf 'treated,x\n0,1\n1,1\n' | basisfit predict m.json --interval confidence)")
          .cells("lower"),
      ElementsAre(Ne(""), ""));
}

TEST_F(Defaults, APredictionHasTheFreedomOfTheClustersThatItRestsOn) {
  write_rows("g,treated,y", 400, "i % 40, i % 40 < 3, sin(i % 40) + e");
  const std::string fit =
      "basisfit fit d.csv -x treated --cluster g --save-model m.json > /dev/null";
  const Ran ran =
      ok(fit + R"(; printf 'treated\n1\n' | basisfit predict m.json --interval confidence)");
  // Three means, of which leaving one out moves their mean by half its distance; t on 2 is 4.303.
  const std::vector<double> means =
      ok("basisfit fit d.csv -x treated --by g --where treated=1 | grep -v treated")
          .numbers("weight");
  double squares = 0;
  for (const double mean : means) squares += std::pow((mean - ran.numbers("prediction")[0]) / 2, 2);
  EXPECT_NEAR(widths(ran)[0] / 2 / std::sqrt(squares * 39 / 40), 4.303, 0.03);
}

TEST_F(Defaults, ARowAloneInItsLevelCountsInNothing) {
  ok(kEventPanel);
  ok("cp p.csv q.csv; for f in 40 41 42 43; do echo $f,2001,0,$f,1$f >> q.csv; done");
  for (const std::string flags : {"", "--se hc1", "--se hc3", "--cluster firm", "--cluster year"}) {
    const std::string fit = " -x x --absorb firm " + flags;
    EXPECT_THAT(ok("basisfit fit q.csv" + fit).numbers("std_error"),
                near(ok("basisfit fit p.csv" + fit).numbers("std_error"), 1e-10))
        << flags;
  }
  for (const char* statistic : {"rows", "r2", "sigma", "aic"}) {
    EXPECT_NEAR(ok("basisfit fit q.csv -x x --absorb firm --print stats").value(statistic),
                ok("basisfit fit p.csv -x x --absorb firm --print stats").value(statistic), 1e-8)
        << statistic;
  }
}

TEST_F(Defaults, AnEventStudyIsMeasuredFromItsBaseline) {
  ok(kEventPanel);
  for (const std::string product : {"treat:factor(year)", "treat*factor(year)"}) {
    const Ran ran = ok("basisfit fit p.csv --baseline year=2003 --absorb firm,year --terms 'x + " +
                       product + "'");
    EXPECT_THAT(ran.numbers("weight"), near({1, 0, 0, 2, 2, 2}, 0.15)) << ran.out;
    EXPECT_THAT(ran.err, Not(HasSubstr("warning")));
  }
}

TEST_F(Defaults, NoScoreDependsOnWhichLevelIsTheBaseline) {
  write_rows("g,k,x,y", 200, "\"g\" i % 5, i % 5, u, u + i % 5 * i % 5 + e");
  for (const std::string flags :
       {"--fold-column g", "--test-where k=1", "--fold-column g --loss huber"}) {
    const auto score = [&](const std::string& baseline) {
      return ok(fmt::format("basisfit fit d.csv --terms 'x + g' --print stats {} --baseline g={}",
                            flags, baseline))
          .value(flags.starts_with("--test") ? "test_mse" : "cv_mse");
    };
    EXPECT_NEAR(score("g0"), score("g3"), 1e-7) << flags;
  }
}

TEST_F(Defaults, ShrinkTakesWholeNumbersAsLevels) {
  ok(kEventPanel);
  const auto weights = [&](const std::string& part) {
    return ok("basisfit fit p.csv --terms 'x + shrink(" + part + ")'").numbers("weight");
  };
  EXPECT_THAT(weights("firm"), near(weights("factor(firm)"), 1e-8));
  EXPECT_EQ(weights("I(firm)").size(), 3);
  EXPECT_EQ(weights("treat").size(), 3);
  expect_refusal("basisfit fit p.csv --where year=2001 --terms 'x + shrink(firm)'", 1, "one row");
}

TEST_F(Defaults, CodesAreNumbersInI) {
  write_rows("code,y", 40, "\"00\" i % 4, 1 + 2 * (i % 4)");
  EXPECT_THAT(ok("basisfit fit d.csv --terms 'I(code)'").numbers("weight"), near({1, 2}));
}

TEST_F(Defaults, ALongLagGetsThePublishedCriticalValues) {
  write_rows("x,y", 200, "u, u + e");
  // Kiefer and Vogelsang (2005), for Bartlett's kernel over half the rows and over all.
  for (const auto& [lag, critical] : {std::pair(99, 3.48), std::pair(199, 4.81)}) {
    const Ran ran = ok(fmt::format("basisfit fit d.csv --se hac:{}", lag));
    EXPECT_NEAR(widths(ran)[1] / 2 / ran.numbers("std_error")[1], critical, 0.07 * critical);
  }
}

TEST_F(Defaults, ASmoothTakesTheTermsThatItNeeds) {
  write_rows("k,x,y", 2000, "i % 2, u, sin(90 * u) + e / 5");
  const double noise = std::sqrt(0.5) / 5;
  const std::string fit = "basisfit fit d.csv --print stats --terms ";
  EXPECT_NEAR(ok(fit + "'smooth(x)'").value("sigma"), noise, 0.02);
  EXPECT_NEAR(ok(fit + "'smooth(x)' --loss huber").value("rmse"), noise, 0.02);
  EXPECT_THAT(ok(fit + "'smooth(x)' --by k | grep -E 'statistic|,sigma,'").numbers("value"),
              near({noise, noise}, 0.02));
  EXPECT_GT(ok(fit + "'smooth(x, count=20)'").value("sigma"), 3 * noise);
}

TEST_F(Defaults, ASmoothProductIgnoresTheOrigin) {
  write_rows("x,z,far,y", 300, "u, w, w + 500, sin(5 * u) * (1 + w) + e / 5");
  const auto rss = [&](const std::string& input) {
    return ok("basisfit fit d.csv --print stats --terms 'smooth(x)*" + input + "'").value("rss");
  };
  EXPECT_NEAR(rss("z"), rss("far"), 1e-5);
}

TEST_F(Defaults, KnownErrorsSuitRowsWithoutNoise) {
  write_rows("x,sd,y", 4000, "i, 0.5, 3 + 2 * i");
  EXPECT_THAT(ok("basisfit fit d.csv --errors sd").numbers("weight"), near({3, 2}, 1e-9));
}

TEST_F(Defaults, AheadKeepsToTheSeriesWeekdaysAndClock) {
  const auto ahead = [&](const std::string& format, const std::string& days) {
    return ok("(echo t,y; for d in $(seq 0 39); do date -ud \"2024-01-01 $d days\" \"+%u " +
              format + ",$((d * d % 7))\"; done | grep '^[" + days +
              "]' | cut -c3-) | basisfit fit --time t "
              "--save-model m.json > /dev/null; basisfit predict m.json --ahead 2")
        .cells("t");
  };
  // The last row is of Friday, 9 February.
  EXPECT_THAT(ahead("%F", "1-5"), ElementsAre("2024-02-12", "2024-02-13"));
  EXPECT_THAT(ahead("%F", "1-7"), ElementsAre("2024-02-10", "2024-02-11"));
  EXPECT_THAT(ahead("%F", "1-57"), ElementsAre("2024-02-11", "2024-02-12"));
}

TEST_F(Defaults, AConformalBandSuitsAKnownAndANewLevel) {
  write_rows("store,x,y", 1200, "\"s\" i % 60, u, u + 5 * sin(i % 60) + e");
  for (const std::string folds : {"", " --fold-column store"}) {
    ok("basisfit fit d.csv --absorb store --interval conformal --save-model m.json" + folds);
    const Ran ran = ok(
        R"(printf 'store,x\ns1,0\nnew,0\n' | basisfit predict m.json --unseen average --interval conformal)");
    // The noise is at most 1, and the stores lie within 5 of their mean.
    EXPECT_NEAR(widths(ran).at(0), 2.2, 0.4) << folds;
    EXPECT_NEAR(widths(ran).at(1), 11, 1.5) << folds;
  }
}

TEST_F(Defaults, TheAutomaticFormulaCanBeGivenBack) {
  write_rows("a b,two,half,idle,y", 300,
             "u, i % 2, i % 3 / 2, i % 7, sin(6 * u) + i % 2 + (i % 3 == 1) + e / 9");
  const std::string fit = "basisfit fit d.csv --print stats ";
  const Ran chosen = ok(fit + "--basis auto --categorical two,half,idle");
  const std::size_t start = chosen.err.find("--terms");
  const std::string terms = chosen.err.substr(start, chosen.err.find('\n', start) - start);
  for (const std::string flags : {"", " --categorical two,half,idle"})
    EXPECT_NEAR(ok(fmt::format("{}{}{}", fit, terms, flags)).value("rss"), chosen.value("rss"),
                1e-9)
        << terms;
}

TEST_F(Defaults, NoEffectHidesInAProduct) {
  write_rows("a,b,g,y", 400, "u, 3 + w, w < 0.3 ? \"p\" : \"q\", 4 * u * (3 + w) + e / 9");
  // On average over b, y rises by 4·3.5 as a goes from 0 to 1.
  for (const std::string terms :
       {"a*b", "smooth(a) + b + a:b", "spline(a) + smooth(b) + b:a", "smooth(a) + a:g",
        "smooth(a) + g:a + b", "smooth(a) + smooth(b) + smooth(a):smooth(b)",
        "shrink(smooth(a)) + shrink(smooth(b)) + shrink(smooth(a):smooth(b))"}) {
    const std::vector<double> effects = ok("basisfit fit d.csv --print effects --terms '" + terms +
                                           "' | awk -F, 'NR == 1 || $2 == \"a\"'")
                                            .numbers("effect");
    ASSERT_FALSE(effects.empty());
    EXPECT_NEAR(effects.back() - effects.front(), 14, 0.4) << terms;
  }
}

TEST_F(Defaults, HubersNoiseIsTheSameUnderAPenaltyOfZero) {
  write_rows("x,y", 200, "u, u + e + 30 * (i % 20 == 0)");
  const std::string fit = "basisfit fit d.csv --loss huber --print stats";
  for (const std::string solver : {"ridge", "lasso"})
    EXPECT_NEAR(ok(fmt::format("{} --lambda 0 --solver {}", fit, solver)).value("sigma"),
                ok(fit).value("sigma"), 1e-7);
}

TEST_F(Defaults, AQuoteInsideACellOpensNothing) {
  EXPECT_THAT(
      ok(R"(printf 'size,x,y\n"a",1,2\n3" nail,2,3\n3" nail,3,5\n"a",4,4\n' | basisfit fit --print predictions)")
          .numbers("x"),
      ElementsAre(1, 2, 3, 4));
}

}  // namespace
}  // namespace basisfit
