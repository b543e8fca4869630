#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

/// t runs over 0…1, and T over the same moments as Unix times. Level r is rare.
constexpr const char* kGrouped = R"(awk 'BEGIN { print "t,T,u,g,y"; for (i = 0; i < 128; i++) {
  g = i % 8 == 0 ? "r" : (i % 2 ? "p" : "q"); t = i / 128; u = 2000 + i * i % 9;
  printf "%.10g,%d,%d,%s,%.10g\n", t, 1700000000 + 64 * i, u, g, sin(5 * t) * (i % 2 + 1) + t * u / 9 + sin(i * i) / 9 } }' > d.csv
)";

TEST_F(Cli, ASlopePerLevelIsThatOfTheLevelsOwnRows) {
  ok(kGrouped);
  const Ran together = ok("basisfit fit d.csv --terms 'g + t:g'");
  for (const std::string level : {"p", "q", "r"}) {
    const Ran alone = ok(fmt::format("grep -e ,{}, -e ,g, d.csv | basisfit fit -x t", level));
    EXPECT_NEAR(together.value("t*g=" + level), alone.value("t"), 1e-11);
  }
}

TEST_F(Cli, ProductsOfUnixTimesPredictAsThoseOfSmallNumbers) {
  ok(kGrouped);
  for (const char* formula :
       {"poly({0}, degree=6)*g", "g + poly({0}, degree=5):g", "{0}*u*g", "poly({0})*poly(u)"}) {
    const auto predictions = [&](const char* time) {
      return ok(fmt::format("basisfit fit d.csv --terms '{}' --save-model m.json >/dev/null && "
                            "basisfit predict m.json d.csv --interval prediction",
                            fmt::format(fmt::runtime(formula), time)))
          .numbers("upper");
    };
    EXPECT_THAT(predictions("T"), near(predictions("t"), 1e-9)) << formula;
  }
}

TEST_F(Cli, AFormulaGivesTheSameFitFromShards) {
  ok(kGrouped);
  ok("head -61 d.csv > a.csv; (head -1 d.csv; tail -n +62 d.csv) > b.csv");
  for (const std::string formula :
       {"poly(t)*g + log(u + 1)", "t:g + factor(u > 2003)", "spline(t, knots=[0.3, 0.6])*g"}) {
    for (const char* flags : {"", "--no-intercept", "--solver ridge --lambda 0.1"}) {
      const Ran whole =
          ok(fmt::format("basisfit fit d.csv --terms '{0}' --save-model m.json >/dev/null; "
                         "basisfit fit d.csv --terms '{0}' {1}",
                         formula, flags));
      const std::string terms =
          formula.starts_with("spline") ? "--like m.json" : fmt::format("--terms '{}'", formula);
      const Ran merged = ok(fmt::format(
          "for s in a b; do basisfit summarize $s.csv {} -o $s; done; basisfit fit a b {}", terms,
          flags));
      EXPECT_EQ(merged.cells("term"), whole.cells("term"));
      EXPECT_THAT(merged.numbers("weight"), near(whole.numbers("weight"), 1e-4))
          << formula << flags;
    }
  }
}

TEST_F(Cli, AnUnseenLevelCanBeTheAverageOfTheOthers) {
  ok(kGrouped);
  ok(R"(printf 't,g,y\n0.5,p,0\n0.5,q,0\n0.5,r,0\n0.5,new,0\n' > n.csv)");
  ok("basisfit fit d.csv --terms 'spline(t, count=20)*g' --solver ridge --lambda 1 --save-model "
     "m.json");
  const std::vector<double> p =
      ok("basisfit predict m.json n.csv --unseen average").numbers("prediction");
  EXPECT_NEAR(p[3], (64 * p[0] + 48 * p[1] + 16 * p[2]) / 128, 1e-11);

  const std::string fit =
      "basisfit fit d.csv --terms 'spline(t, count=20)*g' --solver ridge --lambda 1 --test n.csv "
      "--print stats";
  EXPECT_THAT(ok(fit).err, HasSubstr("the average of the levels"));
  EXPECT_NEAR(ok(fit + " --unseen average").value("test_mse"),
              (p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + p[3] * p[3]) / 4, 1e-7);
}

TEST_F(Cli, ABaselineMovesTheWeightsAndNotThePredictions) {
  ok(kGrouped);
  const std::string fit = "basisfit fit d.csv --terms 't*g' ";
  EXPECT_NEAR(ok(fit + "--baseline g=r").value("g=p"), -ok(fit).value("g=r"), 1e-11);
  expect_refusal(fit + "--baseline g=s", 1, "no training row has");
  expect_refusal(fit + "--baseline t=1", 2, "not a category");
}

TEST_F(Cli, AnEmptyCellIsNamed) {
  ok(R"(printf 'g,h,y\na,u,1\na,u,2\nb,u,3\nb,v,5\nb,v,6\nc,u,4\nc,v,9\nc,v,7\n' > d.csv)");
  EXPECT_THAT(ok("basisfit fit d.csv --terms 'g*h'").err,
              HasSubstr("1 empty cell, and loses a term for each: no row has \"g=a*h=v\""));
}

TEST_F(Cli, AnExpressionIsComputedAgainFromASavedModel) {
  ok(R"(printf 'a,b,y\n1,1,1\n4,1,4\n9,3,3\n8,,9\n10,2,5\n' > d.csv)");
  ok("basisfit fit d.csv --terms 'I(a/b)' --save-model m.json");
  EXPECT_THAT(ok(R"(printf 'b,a\n4,2\n' | basisfit predict m.json)").numbers("prediction"),
              near({0.5}));
  expect_refusal(R"(printf 'b,a\n0,2\n' | basisfit predict m.json)", 1,
                 ":2: a/b is not a finite number");
  EXPECT_THAT(ok("basisfit design d.csv --terms 'I(a/b)' --missing impute").numbers("a/b"),
              near({1, 4, 3, 8 / 1.75, 5}));
}

TEST_F(Cli, PatternsAndRangesServeInEveryList) {
  const std::string design = "basisfit design data/diabetes.csv ";
  EXPECT_EQ(ok(design + "--ignore 's*,age..sex'").header(), "bmi,bp,y");
  EXPECT_EQ(ok(design + "--terms 's5..s6 + b*'").header(), "s5,s6,bmi,bp,y");
  const Ran ran =
      ok("basisfit fit data/diabetes.csv --solver lasso --lambda inf --unpenalized 'b*,s5..s6' "
         "--nonzero");
  EXPECT_THAT(ran.cells("term"), testing::ElementsAre("(intercept)", "bmi", "bp", "s5", "s6"));
}

TEST_F(Cli, APlotHasACurveOrALabelForEachLevel) {
  ok(kGrouped);
  ok("sed -i 's/,r,/,50% `id`,/' d.csv");
  for (const char* formula : {"t*g", "g"}) {
    const std::string picture =
        ok(fmt::format("basisfit fit d.csv --terms '{}' --plot p.svg >/dev/null; cat p.svg",
                       formula))
            .out;
    for (const char* level : {">p<", ">q<", ">50% `id`<"})
      EXPECT_THAT(picture, HasSubstr(level)) << formula;
  }
}

TEST_F(Cli, TheRoundingErrorOfAnExpressionIsNoTerm) {
  write("d.csv",
        "a,u,x,y\n1000.1,1000.4,1,2.1\n1500.7,1501.0,2,3.9\n1023.9,1024.2,3,6.4\n1999.2,1999.5,4,7."
        "7\n1200.6,1200.9,5,10.2\n1750.3,1750.6,6,12.1\n");
  for (const char* noise : {"I(u - a)", "sin(3.141592653589793*x)", "I(sin(x)^2 + cos(x)^2)"}) {
    for (const char* solver : {"ols", "ridge --standardize --lambda 1"}) {
      const Ran ran =
          ok(fmt::format("basisfit fit d.csv --terms 'x + {}' --solver {}", noise, solver));
      EXPECT_EQ(ran.numbers("weight").back(), 0) << noise << solver;
      EXPECT_THAT(ran.err, testing::HasSubstr("within rounding"));
    }
  }
  EXPECT_EQ(ok("basisfit fit d.csv --terms 'I(a - 1000) + I(1/(x - 3.5))'").err, "");
}

}  // namespace

}  // namespace basisfit
