#include <numeric>

#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Questions : public Cli {
 protected:
  Questions() {
    write_rows("x,z,g,f,v,yes,y", 240,
               R"(x = 1 + 8 * u, w, "g" i % 3, "f" i % 20, 1 + i % 4, (e + w + x / 9 > 1), )"
               "9 + x - x * x / 10 + w * (i % 3) + sin(i % 20) + e");
  }

  Ran fitted(const std::string& flags, const std::string& question) {
    return ok(fmt::format("basisfit fit d.csv {} --save-model m.json >/dev/null && basisfit {}",
                          flags, question));
  }

  static double mean_of(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
};

TEST_F(Questions, TheAverageOfLeastSquaresIsTheWeightedMeanWithItsUsualError) {
  const Ran rows = ok("cat d.csv");
  const std::vector<double> v = rows.numbers("v"), y = rows.numbers("y");
  const double weight = std::reduce(v.begin(), v.end());
  const Ran average =
      fitted("--terms 'spline(x) + z*g + f' --row-weights v", "predict m.json d.csv --average");
  EXPECT_NEAR(average.numbers("prediction")[0],
              std::transform_reduce(v.begin(), v.end(), y.begin(), 0.0) / weight, 1e-11);
  EXPECT_NEAR(average.numbers("std_error")[0],
              ok("basisfit show m.json --print stats").value("sigma") / std::sqrt(weight), 1e-11);
}

TEST_F(Questions, AGridValueIsGivenToEveryRow) {
  for (const char* flags : {"--terms 'log(x)*g + smooth(z)' --log-target",
                            "-y yes --family binomial --terms 'I(x*z) + g'",
                            "--family gamma --terms 'factor(x > 4) + offset(log(x))'",
                            "--terms 'poly(x)*z' --solver lasso --lambda 1"}) {
    const Ran average = fitted(flags, "predict m.json d.csv --average --grid x=2:5:2");
    const Ran by_hand =
        ok("awk -F, -v OFS=, 'NR > 1 { $1 = 5 } 1' d.csv | basisfit predict m.json");
    EXPECT_NEAR(average.numbers("prediction")[1], mean_of(by_hand.numbers("prediction")), 1e-11)
        << flags;
  }
  EXPECT_THAT(ok("basisfit predict m.json d.csv --average").cells("std_error"), ElementsAre(""));
}

TEST_F(Questions, InAnAdditiveModelADifferenceIsAWeightUnderEveryKindOfError) {
  for (const char* flags : {"", "--se hc3", "--cluster f", "--cluster v", "--absorb f --cluster f",
                            "--loss huber", "--quantile 0.3", "--prior gaussian"}) {
    const Ran weights = ok(fmt::format(
        "basisfit fit d.csv --terms 'poly(x) + g' {} --save-model m.json | grep -E '^(term|g=)'",
        flags));
    const Ran differences =
        ok("basisfit predict m.json d.csv --average --grid g --differences | head -3");
    const Ran estimates = ok("basisfit show m.json --estimate g=g1 --estimate '`g=g2`'");
    EXPECT_THAT(differences.numbers("difference"), relatively_near(weights.numbers("weight")))
        << flags;
    for (const char* column : {"std_error", "lower"}) {
      EXPECT_THAT(differences.numbers(column), relatively_near(weights.numbers(column), 1e-7))
          << flags;
      EXPECT_THAT(estimates.numbers(column), relatively_near(weights.numbers(column), 1e-7))
          << flags;
    }
  }
}

TEST_F(Questions, DifferencesAreAdjustedByHolmsMethod) {
  const Ran pairs = fitted("-x x,g", "predict m.json d.csv --average --grid g --differences");
  EXPECT_THAT(pairs.cells("g"), ElementsAre("g1", "g2", "g2"));
  EXPECT_THAT(pairs.cells("versus"), ElementsAre("g0", "g0", "g1"));
  std::vector<double> p = pairs.numbers("p_value"), adjusted = pairs.numbers("p_adjusted");
  std::ranges::sort(p);
  std::ranges::sort(adjusted);
  EXPECT_THAT(adjusted, relatively_near({3 * p[0], 2 * p[1], std::max(2 * p[1], p[2])}));
  expect_refusal("basisfit predict m.json d.csv --average --differences", 2,
                 "needs --average and --grid");
}

TEST_F(Questions, AnAverageSlopeIsTheLimitOfADifference) {
  for (const char* flags :
       {"--terms 'spline(x)*g + I(x > 5)'", "-y yes --family binomial --terms 'log(x) + x:z'",
        "--family gamma --terms 'poly(x) + offset(log(x))'",
        "--terms 'smooth(x) + shrink(f):x' --log-target"}) {
    const Ran slope = fitted(flags, "predict m.json d.csv --average --derivative x --at x=3");
    const Ran step =
        ok("basisfit predict m.json d.csv --average --grid x=2.9999:3.0001:2 --differences");
    EXPECT_NEAR(slope.numbers("derivative")[0], step.numbers("difference")[0] / 2e-4, 1e-7)
        << flags;
    EXPECT_NEAR(slope.numbers("std_error")[0], step.numbers("std_error")[0] / 2e-4, 1e-7) << flags;
  }
}

TEST_F(Questions, AveragesOfGroupsAreThoseOfSeparateFits) {
  const Ran all =
      fitted("--terms 'poly(x)' --by g", "predict m.json d.csv --average --grid x=2:5:2");
  ok("grep -E '^x|g2' d.csv > one.csv");
  const Ran one =
      fitted("--terms 'poly(x)' --where g=g2", "predict m.json one.csv --average --grid x=2:5:2");
  for (const char* column : {"prediction", "std_error"})
    EXPECT_NEAR(all.numbers(column)[5], one.numbers(column)[1], 1e-10);
}

TEST_F(Questions, ThePeakOfAParabolaHasTheErrorOfTheDeltaMethod) {
  const std::vector<double> w = fitted("--terms 'poly(x)'", "show m.json").numbers("weight");
  const Ran covariance = ok("basisfit show m.json --print covariance");
  const std::vector<double> of_x = covariance.numbers("x"), of_square = covariance.numbers("x^2");
  const double a = -1 / (2 * w[2]), b = w[1] / (2 * w[2] * w[2]);
  const Ran peak = ok("basisfit show m.json --strict --estimate '-x/(2*`x^2`)'");
  EXPECT_NEAR(peak.numbers("estimate")[0], a * w[1], 1e-12);
  EXPECT_NEAR(peak.numbers("std_error")[0],
              std::sqrt(a * a * of_x[1] + 2 * a * b * of_x[2] + b * b * of_square[2]), 1e-10);
  expect_refusal("basisfit show m.json --estimate '-x/(2*x^2)'", 2, "backticks");
  expect_refusal("basisfit show m.json --estimate '`x^3`'", 2, "nearest are \"x^2\"");
}

TEST_F(Questions, AnInputCountsAllItsParts) {
  const Ran inputs = fitted("--terms 'z*g + x + log(x)'", "show m.json --print inputs");
  const std::vector<std::string> names = inputs.cells("input");
  const auto x = std::ranges::find(names, "x") - names.begin();
  EXPECT_TRUE(std::ranges::is_sorted(inputs.numbers("importance"), std::greater()));
  const Ran rows = ok("basisfit predict m.json d.csv --contributions --keep none");
  const std::vector<double> line = rows.numbers("x"), bend = rows.numbers("log(x)");
  double squares = 0;
  for (std::size_t i = 0; i < line.size(); ++i) squares += std::pow(line[i] + bend[i], 2);
  EXPECT_NEAR(inputs.numbers("importance")[x], std::sqrt(squares / 240), 1e-10);
  const double with = ok("basisfit show m.json --print stats").value("rss"),
               without = ok("basisfit fit d.csv --terms 'z*g' --print stats").value("rss");
  EXPECT_NEAR(inputs.numbers("f")[x], (without - with) / 2 / (with / 232), 1e-8);
}

TEST_F(Questions, TheScaleOfBalancedLevelsIsThatOfTheAnalysisOfVariance) {
  const Ran table = ok("basisfit fit d.csv -x f --print stats");
  const double within = std::pow(table.value("sigma"), 2),
               between = within * table.value("f_statistic");
  EXPECT_NEAR(fitted("--terms 'shrink(f)'", "show m.json --print parts").numbers("prior_sd")[0],
              std::sqrt((between - within) / 12), 1e-4);
  const Ran weights = fitted("--terms 'z + smooth(x)'", "show m.json | head -3");
  EXPECT_NEAR(ok("basisfit show m.json --print parts | head -2").numbers("f")[0],
              std::pow(weights.numbers("weight")[1] / weights.numbers("std_error")[1], 2), 1e-8);
}

TEST_F(Questions, ModelsAreMatchedByTermAndGroup) {
  ok("mkdir old; basisfit fit d.csv -x x --by g --where 'g!=g0' --save-model old/m.json");
  const Ran own = fitted("-x z,x --by g", "show m.json"),
            both = ok("basisfit show old/m.json m.json");
  EXPECT_EQ(both.header(), "g,term,old/m,old/m_std_error,m,m_std_error");
  EXPECT_THAT(both.numbers("m"), testing::UnorderedElementsAreArray(own.numbers("weight")));
  EXPECT_EQ(std::ranges::count(both.cells("old/m"), ""), 5);
  EXPECT_THAT(ok("basisfit show m.json m.json --print stats").out,
              testing::StartsWith("g,statistic,m,m_2\ng0,rows,80,80\n"));
  ok("basisfit fit d.csv -x x --by v --save-model v.json");
  expect_refusal("basisfit show m.json v.json", 1, "has groups by");
}

TEST_F(Questions, NamesStayTextInMarkdownAndLatex) {
  write("t.csv", "[a]|b_c,$5 & 10% <i>*\\,y\n1,2,3\n2,1,5\n3,5,4\n4,4,9\n");
  ok("basisfit fit t.csv --save-model m.json --save-weights w.md --save-stats s.tex");
  EXPECT_THAT(read("w.md"), HasSubstr(R"(| \[a\]\|b_c )"));
  EXPECT_THAT(read("w.md"), HasSubstr(R"(| \$5 \& 10% \<i\>\*\\ )"));
  EXPECT_THAT(read("s.tex"), HasSubstr("rows\\_dropped"));
  const std::string latex = ok("basisfit show m.json m.json --format latex").out;
  EXPECT_THAT(latex, testing::StartsWith("\\begin{tabular}{lrr}\n"));
  EXPECT_THAT(latex, HasSubstr(R"({[}a]\textbar{}b\_c)"));
  EXPECT_THAT(latex, HasSubstr(R"(\$5 \& 10\% \textless{}i\textgreater{}*\textbackslash{})"));
  EXPECT_THAT(latex, testing::ContainsRegex(R"(\(\$[0-9.]+\$\))"));
}

TEST_F(Questions, BiasAndMapeAreThoseOfThePredictions) {
  write("new.csv", "x,y\n1,2\n2,5\n");
  write("t.csv", "x,y\n0,1\n1,3\n2,5\n");
  const Ran scores =
      ok("basisfit fit t.csv --save-model - | basisfit predict - new.csv --print stats");
  EXPECT_NEAR(scores.value("bias"), 0.5, 1e-12);
  EXPECT_NEAR(scores.value("mape"), 0.25, 1e-12);
}

TEST_F(Questions, APlotOfWeightsHasNumberedLevelsInOrderAndTheBaselineAtZero) {
  ok("basisfit fit d.csv --terms 'x + factor(v)' --baseline v=3 --save-model m.json; basisfit show "
     "m.json --plot w.gp");
  EXPECT_THAT(read("w.gp"), HasSubstr(R"(("1" 1 0, "2" 2 0, "3" 3 0, "4" 4 0))"));
  EXPECT_THAT(read("w.gp"), HasSubstr("\n3 0\n"));
  ok("gnuplot w.gp");
}

TEST_F(Questions, ShrunkLevelsAreASampleUnlessTheGridSetsThem) {
  const double error =
      fitted("--terms 'x + shrink(f) + shrink(f):x'", "show m.json").numbers("std_error")[1];
  EXPECT_NEAR(ok("basisfit predict m.json d.csv --average --derivative x").numbers("std_error")[0],
              error, 1e-9);
  const Ran levels = fitted("--terms 'x + shrink(f)'",
                            "predict m.json d.csv --average --grid f=f0,f1 --differences");
  EXPECT_NEAR(levels.numbers("std_error")[0],
              ok("basisfit show m.json --estimate '`f=f1` - `f=f0`'").numbers("std_error")[0],
              1e-9);
}

TEST_F(Questions, ABlockedExperimentHasTheTestsOfItsAnalysisOfVariance) {
  write_rows("block,dose,y", 12, R"("b" int(i / 3), "d" i % 3, 5 * int(i / 3) + i % 3 + e)");
  const auto p_of = [&](const char* blocks) {
    return ok(fmt::format("basisfit fit d.csv --terms 'dose + {}' --print parts | head -2", blocks))
        .numbers("p_value")[0];
  };
  EXPECT_NEAR(p_of("shrink(block)"), p_of("block"), 0.02 * p_of("block"));
}

TEST_F(Questions, AGridFillsGapsTakesListsAndIsDrawn) {
  const Ran whole = fitted("-x x,z", "predict m.json d.csv --average --grid x=2,5 --plot a.gp");
  EXPECT_EQ(ok("awk -F, -v OFS=, 'NR % 3 == 0 { $1 = \"\" } 1' d.csv | basisfit predict m.json "
               "--average --grid x=2,5")
                .out,
            whole.out);
  EXPECT_THAT(read("a.gp"), HasSubstr("\n5 " + whole.cells("prediction")[1]));
  EXPECT_EQ(
      fitted("-x x,yes", "predict m.json d.csv --average --grid yes --differences").lines().size(),
      2);
}

TEST_F(Questions, APlotShowsIntervalsThatAreWiderThanTheDifferences) {
  const Ran means = fitted("-y v -x g", "predict m.json d.csv --average --grid g --plot a.gp");
  const Ran axis = ok(R"(echo low,high; sed -n 's/.*yrange \[\(.*\):\(.*\)\].*/\1,\2/p' a.gp)");
  EXPECT_LT(axis.numbers("low").at(0), std::ranges::min(means.numbers("lower")));
  EXPECT_GT(axis.numbers("high").at(0), std::ranges::max(means.numbers("upper")));
}

TEST_F(Questions, RatiosKeepTheTestAndTheBoundsOfTheirLogarithms) {
  const Ran plain = fitted("-y yes --family binomial -x x,z", "show m.json"),
            ratios = ok("basisfit show m.json --exp");
  EXPECT_NEAR(std::log(ratios.numbers("ratio")[2]), plain.numbers("weight")[2], 1e-12);
  EXPECT_NEAR(std::log(ratios.numbers("lower")[2]), plain.numbers("lower")[2], 1e-12);
  EXPECT_EQ(ratios.numbers("p_value"), plain.numbers("p_value"));
  EXPECT_EQ(ok("basisfit predict m.json d.csv --average --at x=30").numbers("upper")[0], 1);
}

TEST_F(Questions, AJointTestOfACategorysWeightsIsThatOfThePart) {
  for (const char* flags : {"", "--cluster f --se cr1"}) {
    const Ran part =
        fitted(fmt::format("-x g,x {}", flags), "show m.json --print parts | grep -v ^x");
    const Ran joint =
        ok("basisfit show m.json --estimate g=g1 --estimate '`g=g2` - `g=g1`' --jointly");
    EXPECT_THAT(joint.numbers("p_value"), relatively_near(part.numbers("p_value")));
  }
}

TEST_F(Questions, AnInputOfAJointPolynomialIsTestedByItsOwnTerms) {
  EXPECT_THAT(
      fitted("--terms 'poly(x, z)'", "show m.json --print inputs").numbers("f"),
      relatively_near(
          fitted("--terms 'poly(x) + poly(z) + x:z'", "show m.json --print inputs").numbers("f")));
}

TEST_F(Questions, WhatTheDataDoNotDetermineIsLeftEmpty) {
  EXPECT_THAT(
      fitted("--terms 'x + I(2*x)'", "show m.json --estimate 'x + `2*x`'").cells("estimate"),
      ElementsAre(""));
  expect_refusal("basisfit fit d.csv --terms 'z*v' --absorb v --baseline v=2", 2, "factor(v)");
}

TEST_F(Questions, ANightlyJobPassesWithTheRulesItHasNamed) {
  write("t.csv", "shop,promo,y\na,on,3\na,off,1\na,on,4\na,off,2\nb,on,5\nb,,1\nb,off,2\nb,on,6\n");
  write("new.csv", "shop,promo\na,\nc,on\n");
  ok("basisfit fit t.csv --by shop --missing impute --save-model m.json");
  EXPECT_NEAR(
      ok("basisfit predict m.json new.csv --unseen average --strict").numbers("prediction")[0], 2.5,
      1e-12);
  expect_refusal("(cat t.csv; echo c,on,) | basisfit fit --by shop --missing drop --strict", 1,
                 "shop=c");
}

TEST_F(Questions, ACalibrationUsesTheRowWeightsOfItsSamples) {
  write("new.csv", "y,v\n3,1\n3,100\n");
  write_rows("x,v,y", 30, "9 * u, 1 + i % 3, 9 * u + e / 9");
  const Ran found =
      fitted("--row-weights v", "predict m.json new.csv --inverse --interval prediction --strict");
  EXPECT_GT(found.numbers("upper")[0] - found.numbers("lower")[0],
            3 * (found.numbers("upper")[1] - found.numbers("lower")[1]));
}

}  // namespace
}  // namespace basisfit
