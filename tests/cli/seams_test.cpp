// Single cases where features meet. tests/combinations draws many more at random.
#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kPanel =
    "awk 'BEGIN { print \"t,g,x,y\"; for (i = 1; i <= 60; i++) "
    "print i \",g\" i % 4 \",\" sin(i) \",\" 2 * sin(i) + i % 4 + cos(i * i) + 9 * (i % 11 == 0) "
    "}' > d.csv";

TEST_F(Cli, AFarTestFileIsScoredWithTheAbsorbedLevels) {
  write("d.csv", "g,x,y\na,1,2\na,2,4\na,4,8\nb,1,12\nb,3,16\n");
  write("far.csv", "g,x,y\na,50,101\nb,70,147\n");
  EXPECT_NEAR(ok("basisfit fit d.csv --absorb g --test far.csv --print stats").value("test_mse"), 5,
              1e-9);
}

TEST_F(Cli, EachWindowOfABacktestHasItsOwnRobustFit) {
  ok(kPanel);
  double sum = 0;
  for (const int origin : {40, 50}) {
    sum += ok(fmt::format("basisfit fit d.csv -x x --loss huber --where 't<={}' --test-where "
                          "'t>{}' --print stats",
                          origin + 10, origin))
               .value("test_mse");
  }
  EXPECT_NEAR(ok("basisfit fit d.csv -x x --loss huber --time t --cv 2 --horizon 10 --print stats")
                  .value("cv_mse"),
              sum / 2, 1e-7);
}

TEST_F(Cli, HubersLeveragesAreThoseOfItsLastWeights) {
  ok(kPanel);
  const Ran robust = ok("basisfit fit d.csv -x x --loss huber --print diagnostics | tee w.csv");
  EXPECT_THAT(
      robust.numbers("leverage"),
      near(ok("basisfit fit w.csv -x x -y y --row-weights robust_weight --print diagnostics")
               .numbers("leverage"),
           1e-9));
}

TEST_F(Cli, LevelsWithinClustersHaveAPredictionIntervalOnly) {
  ok(kPanel);
  const std::string fit =
      "basisfit fit d.csv -x x --absorb g --cluster g --print predictions --interval ";
  const Ran ran = ok(fit + "prediction");
  EXPECT_GT(ran.numbers("upper")[0], ran.numbers("prediction")[0]);
  expect_refusal(fit + "confidence", 2, "within one cluster");
}

// The weighted mean is 2, with the variance σ²/4 and σ² = 2.
TEST_F(Cli, APredictionIntervalIsForTheRowsOwnWeight) {
  constexpr double kStudent = 4.302652729749464;
  write("d.csv", "v,y\n1,0.585786437626905\n2,2\n1,3.414213562373095\n");
  write("new.csv", "v,y\n100,0\n,0\n");
  ok("basisfit fit d.csv --row-weights v --save-model m.json");
  EXPECT_THAT(
      ok("basisfit predict m.json new.csv --interval prediction").numbers("upper"),
      near({2 + kStudent * std::sqrt(0.5 + 0.02), 2 + kStudent * std::sqrt(0.5 + 1.5)}, 1e-9));
  EXPECT_THAT(ok("printf 'y\\n0\\n' | basisfit predict m.json --interval prediction").err,
              HasSubstr("mean weight"));
}

TEST_F(Cli, ARowThatBreaksADependenceHasNoPrediction) {
  ok(kPanel);
  ok("awk -F, '{ print $0 \",\" (NR == 1 ? \"twice\" : 2 * $1) }' d.csv > e.csv");
  write("new.csv", "x,t,twice\n0.5,900,1800\n0.5,9,19\n");
  for (const std::string terms : {"x + t + twice", "smooth(x) + t + twice", "x + smooth(t) + twice",
                                  "x + smooth(t) + smooth(twice)"}) {
    ok("basisfit fit e.csv -y y --save-model m.json --terms " + shell_word(terms));
    const Ran ran = ok("basisfit predict m.json new.csv --keep x");
    EXPECT_THAT(ran.lines(), ElementsAre("x,prediction", testing::MatchesRegex("0.5,.+"), "0.5,"))
        << terms;
    EXPECT_THAT(ran.err, HasSubstr("1 row"));
    EXPECT_EQ(ok("basisfit export m.json --as python > m.py && python3 -Bc 'import m, math; "
                 "print(*(math.isnan(m.predict(dict(x=0.5, t=9, twice=v))) for v in (18, 19)))'")
                  .out,
              "False True\n");
  }
}

TEST_F(Cli, OnlyTheTermsOfADependenceCanBreakIt) {
  ok(kPanel);
  ok(R"(awk -F, '{ print $0 "," (NR == 1 ? "twice,b" : 2 * $1 "," NR % 2) }' d.csv > e.csv)");
  for (const std::string terms : {"poly(x, degree=12) + t + twice", "poly(x, b)"}) {
    ok("basisfit fit e.csv -y y --save-model m.json --terms " + shell_word(terms));
    EXPECT_THAT(ok("basisfit predict m.json --grid x=0:50:3").cells("prediction"),
                testing::Each(testing::Ne("")))
        << terms;
  }
}

// Its residuals sum to nearly 0 in its cluster, which says nothing of its error.
TEST_F(Cli, AShrunkLevelWithinAClusterKeepsItsPosteriorError) {
  ok(R"(awk 'BEGIN { print "g,y"; for (i = 0; i < 600; i++) print "g" i % 30 "," 2 * sin(i % 30 * 7) + sin(i * i) }' > d.csv)");
  const auto half_width = [&](const std::string& flags) {
    const Ran ran = ok(
        "basisfit fit d.csv --terms 'shrink(g)' --print predictions --interval confidence" + flags);
    return ran.numbers("upper")[0] - ran.numbers("prediction")[0];
  };
  EXPECT_NEAR(half_width(" --cluster g") / half_width(""), 1, 0.1);
}

TEST_F(Cli, FoldsOfShrunkLevelsScoreEachAsANewOne) {
  ok(kPanel);
  const std::string fit = "basisfit fit d.csv --terms 'x + shrink(g)' --print stats ";
  double sum = 0;
  for (const std::string level : {"g0", "g1", "g2", "g3"}) {
    ok(fmt::format("grep -v {0} d.csv > fit.csv; grep -e {0} -e ^t d.csv > test.csv", level));
    sum += ok("basisfit fit fit.csv --terms 'x + shrink(g)' --test test.csv --print stats")
               .value("test_mse");
  }
  EXPECT_NEAR(ok(fit + "--fold-column g --select cv").value("cv_mse"), sum / 4, 1e-4);
}

TEST_F(Cli, ASmoothHasNoPartInTheMeanPenaltyFactor) {
  ok(kPanel);
  const std::string fit =
      "basisfit fit d.csv --terms 'x + smooth(t)' --solver lasso --convention glmnet --lambda 0.1";
  EXPECT_NEAR(ok(fit + " --penalty-factor x=1").value("x"), ok(fit).value("x"), 1e-9);
  expect_refusal(fit + " --penalty-factor t=2", 2, "prior of its own");
}

TEST_F(Cli, ARowOfWeightZeroIsInNoScore) {
  write("d.csv", "v,x,y\n0,9,0\n1,1,1\n2,2,3\n1,3,2\n");
  const Ran fit = ok("basisfit fit d.csv --row-weights v --save-model m.json --print stats");
  EXPECT_NEAR(ok("basisfit predict m.json d.csv --print stats").value("r2"), fit.value("r2"),
              1e-12);
}

TEST_F(Cli, ABoundMayNameALevelThatEarlyWindowsLack) {
  ok(kPanel);
  ok("awk -F, '{ print $0 \",\" (NR == 1 ? \"promo\" : NR > 52 ? \"yes\" : \"no\") }' d.csv > "
     "e.csv");
  const std::string fit =
      "basisfit fit e.csv -y y -x x,promo --time t --cv 3 --horizon 5 --print stats";
  EXPECT_NEAR(ok(fit + " --bounds promo=-99:").value("cv_mse"), ok(fit).value("cv_mse"), 1e-9);
}

TEST_F(Cli, ShardsOfSeveralTargetsKeepEachTargetsFill) {
  write("d.csv", "x,y,z\n1,1,\n2,3,1\n,2,2\n9,4,3\n4,,5\n,6,4\n5,5,9\n");
  const Ran whole = ok("basisfit fit d.csv -y y,z --missing impute --save-model m.json");
  ok("head -4 d.csv | basisfit summarize --like m.json -o a && sed 2,4d d.csv | basisfit summarize "
     "--like m.json -o b");
  EXPECT_THAT(ok("basisfit fit a b").numbers("weight"), near(whole.numbers("weight")));
}

TEST_F(Cli, AGroupIsWarnedOfCorrelatedResidualsAsASeparateRunIs) {
  ok("awk 'BEGIN { print \"g,t,y\"; for (i = 0; i < 200; i++) print \"g\" i % 2 \",\" i \",\" (i % "
     "2 ? sin(i / 9) : sin(i * i)) }' > d.csv");
  EXPECT_THAT(ok("basisfit fit d.csv --by g").err, HasSubstr("g=g1: the residuals are correlated"));
}

TEST_F(Cli, TwoWayClustersInSlicesAreThoseInOnePass) {
  write_large("d.csv");
  ok("awk '{ print $0 \",\" (NR == 1 ? \"c,e\" : int(401 * rand()) \",\" int(307 * rand())) }' "
     "d.csv > e.csv");
  const std::string fit = "basisfit fit e.csv -y y -x a,b --cluster c,e";
  EXPECT_THAT(ok(fit + " --memory 16M").numbers("std_error"), near(ok(fit).numbers("std_error")));
}

}  // namespace
}  // namespace basisfit
