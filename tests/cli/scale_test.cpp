// Many levels, groups, targets and windows take quicker ways. Each is held to a plain one here.

#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Scale : public Cli {
 protected:
  /// Writes a file by awk. Each row has a number i, and u(k) draws a whole number below k.
  void generate(const std::string& name, const std::string& header, int rows,
                const std::string& row) {
    ok(fmt::format(
        R"(awk -v OFS=, -v OFMT=%.17g -v CONVFMT=%.17g 'function u(k) {{ seed = seed * 48271 % 2147483647; return seed % k }}
      function e() {{ return u(2001) / 1000 - 1 }}
      BEGIN {{ seed = 1; print "{}"; for (i = 0; i < {}; i++) {{ {} }} }}' > {})",
        header, rows, row, name));
  }

  /// The first 40 levels of g meet only five levels of h, which no other has.
  void generate_panel() {
    generate("p.csv", "row,a,b,g,h,k,d,v,y", 3000,
             "g = u(400); h = g < 40 ? 230 + int(g / 8) : u(230); a = e() + h / 100; b = e();"
             "d = sin(g) + cos(h); print i, a, b, g, h, u(210), d, 1 + u(3), a - b + 2 * d + e() * "
             "(1 + b)");
  }

  void expect_same(const std::string& quick, const std::string& plain,
                   const std::vector<std::string>& columns, double tolerance = 1e-9) {
    const Ran ours = ok(quick), theirs = ok(plain);
    ASSERT_GT(theirs.lines().size(), 1) << plain;
    for (const std::string& column : columns)
      EXPECT_THAT(ours.numbers(column), near(theirs.numbers(column), tolerance))
          << quick << ": " << column;
  }
};

// An interval needs the levels' errors, so that fit has a term for each level of the smaller
// columns.
TEST_F(Scale, CrossedLevelsGiveTheFitOfTheirIndicators) {
  generate_panel();
  for (const std::string flags : {"g,h", "h,g --row-weights v --se hc1", "k,g,h",
                                  "g,h,v --cluster g", "g,h --cluster v", "g,h --loss huber"}) {
    const std::string fit = "basisfit fit p.csv -x a,b --save-model m.json --absorb " + flags;
    expect_same(fit, fit + " --interval prediction", {"weight", "std_error", "p_value"});
  }
  const std::string fit = "basisfit fit p.csv -x a,b --absorb g,h --save-model m.json ";
  expect_same(fit + "--print stats", fit + "--print stats --interval prediction", {"value"}, 1e-7);
  expect_same(fit + "--print predictions", fit + "--print predictions --interval prediction",
              {"prediction"});
}

// Pairs of h's levels make 105 sets that no row connects.
TEST_F(Scale, CrossedLevelsInManySetsCountOnceInClusteredErrors) {
  generate("u.csv", "x,g,h,y", 2000,
           "h = u(210); x = e(); print x, 3 * int(h / 2) + u(3), h, x + sin(h) + e()");
  for (const std::string clusters : {"g", "h", "g,h", "h --baseline h=0", "h --baseline h=1"}) {
    const std::string fit =
        "basisfit fit u.csv --absorb g,h --save-model m.json --cluster " + clusters;
    expect_same(fit, fit + " --interval prediction", {"weight", "std_error"});
  }
}

TEST_F(Scale, AModelOfCrossedAndShrunkLevelsOpens) {
  generate_panel();
  expect_same(
      "basisfit fit p.csv --terms 'a + shrink(v)' --absorb g,h --save-model m.json --print "
      "predictions",
      "basisfit predict m.json p.csv", {"prediction"});
}

TEST_F(Scale, CrossedLevelsDetermineOnlyWhatTheRowsConnect) {
  generate_panel();
  const Ran fit = ok("basisfit fit p.csv -x a,d,b --absorb g,h --save-model m.json");
  EXPECT_THAT(fit.err, HasSubstr("\"d\" gets weight 0: the absorbed levels determine it"));
  write("new.csv", fmt::format("a,b,d,g,h\n0,0,{},3,230\n0,0,{},3,7\n", std::sin(3) + std::cos(230),
                               std::sin(3) + std::cos(7)));
  EXPECT_THAT(ok("basisfit predict m.json new.csv").cells("prediction"),
              ElementsAre(testing::Ne(""), ""));
  expect_refusal("basisfit predict m.json new.csv --interval prediction", 2,
                 "to basisfit fit as well");
}

// Each level meets only its neighbours, which is the slowest case for the iteration.
TEST_F(Scale, CrossedLevelsConvergeAlongAChain) {
  generate("c.csv", "x,g,h,y", 6000,
           "g = int(i / 4); h = int((i + 2) / 4); x = e() + g / 50; print x, g, h, 3 * x + g * "
           "sin(g) + h");
  const std::string fit = "basisfit fit c.csv --absorb g,h --print ";
  EXPECT_NEAR(ok(fit + "weights").value("x"), 3, 1e-10);
  EXPECT_EQ(ok(fit + "stats").value("df"), 1500 + 1501 - 1 + 1);
  EXPECT_THAT(ok(fit + "predictions").numbers("residual"), near(std::vector<double>(6000), 1e-7));
}

// With a cluster for each row, cr1 is hc1. Clusters take a term for each level.
TEST_F(Scale, PrintedLevelsHaveTheRobustErrorsOfTheirIndicators) {
  generate_panel();
  const std::string fit = "basisfit fit p.csv -x a,b,k --categorical k --row-weights v ";
  const std::string white = fit + "--se hc1", clusters = fit + "--cluster row --se cr1";
  expect_same(white, clusters, {"weight", "std_error"});
  expect_same(white + " --print covariance", clusters + " --print covariance", {"a", "k=7"});
  EXPECT_NEAR(ok(white + " --print stats").value("f_statistic"),
              ok(clusters + " --print stats").value("f_statistic"), 1e-7);
}

TEST_F(Scale, APrintedLevelOfOneRowHasNoRobustError) {
  generate("d.csv", "x,g,y", 1500, "print e(), (i == 0 ? \"lone\" : \"g\" i % 250), e()");
  const Ran ran = ok("basisfit fit d.csv --se hc3 --save-model m.json");
  EXPECT_THAT(ran.err,
              HasSubstr("no standard error for \"g=lone\", as a single row determines each\n"));
  write("new.csv", "x,g\n0,lone\n0,g7\n");
  EXPECT_THAT(ok("basisfit predict m.json new.csv --interval confidence").cells("upper"),
              ElementsAre("", testing::Ne("")));
}

// A path needs a term for each level.
TEST_F(Scale, PrintedLevelsAreCrossValidatedAsTheirIndicatorsAre) {
  generate_panel();
  const std::string fit = "basisfit fit p.csv -x a,g --categorical g --cv 4 --print stats";
  EXPECT_NEAR(ok(fit).value("cv_mse"), ok(fit + " --save-path path.csv").value("cv_mse"), 1e-10);
}

// The figures are lme4's, for y ~ a + (1 | g) + (1 | h).
// The means of g's levels over the indicators of h are mostly zeros. A path takes a term for each.
TEST_F(Scale, TwoPrintedCategoriesOfManyLevelsGiveTheFitOfTheirIndicators) {
  generate("d.csv", "a,g,h,v,y", 15000,
           "g = u(1010); h = u(510); a = e() + g / 100; print a, \"g\" g, \"h\" h, 1 + u(3), a + "
           "sin(g) + cos(h) + e()");
  const std::string fit = "basisfit fit d.csv -x a,g,h --row-weights v ",
                    plain = " --save-path path.csv";
  expect_same(fit + "--save-model quick.json", fit + "--save-model plain.json" + plain,
              {"weight", "std_error"});
  EXPECT_THAT(read("quick.json"), HasSubstr("\"of_levels\""));
  const std::string rows = " <(head -200 d.csv) --interval confidence";
  expect_same("basisfit predict quick.json" + rows, "basisfit predict plain.json" + rows,
              {"lower", "upper"});
  const std::string folds = fit + "--cv 3 --print stats";
  EXPECT_NEAR(ok(folds).value("cv_mse"), ok(folds + plain).value("cv_mse"), 1e-9);
}

// A summary takes the way of QR.
TEST_F(Scale, AWideCategoryBesideAbsorbedLevelsGivesTheFitOfItsSummary) {
  generate("d.csv", "a,d,g,h,y", 6000,
           "g = u(700); h = u(510); a = e(); print 2000 + a, g % 7, g, \"h\" h, a * a + sin(g) + "
           "cos(h) + e()");
  const std::string terms = " --terms 'poly(a, 2) + d + h' --absorb g ";
  ok("basisfit summarize d.csv" + terms + "--output d.summary");
  const std::string fit = "basisfit fit d.csv" + terms;
  for (const std::string flags : {"", "--solver ridge --lambda 3 --standardize"})
    EXPECT_THAT(ok(fit + flags).numbers("weight"),
                relatively_near(ok("basisfit fit d.summary " + flags).numbers("weight"), 1e-7));
}

TEST_F(Scale, ATermThatIsConstantWithinLevelsTakesNoSecondPass) {
  generate("d.csv", "a,d,g,y", 90000, "g = u(50); a = e(); print a, sin(g), g, 3 * a + g + e()");
  const Ran ran = ok("basisfit fit d.csv --absorb g --verbose");
  EXPECT_THAT(ran.err,
              testing::AllOf(HasSubstr("by cross products"), testing::Not(HasSubstr("by QR")),
                             HasSubstr("\"d\" gets weight 0")));
  EXPECT_NEAR(ran.value("a"), ok("basisfit fit d.csv -x a --absorb g").value("a"), 1e-13);
}

TEST_F(Scale, TwoShrunkCategoriesOfManyLevelsGiveTheMixedModel) {
  generate_panel();
  const Ran ran = ok(
      "basisfit fit p.csv --terms 'a + shrink(g) + shrink(h)' --save-model m.json --print stats");
  EXPECT_NEAR(ran.value("noise_sd"), 0.888941877, 1e-6);
  EXPECT_NEAR(ok("basisfit show m.json").value("a"), 1.054059273, 1e-6);
}

// Scaled inputs change no prediction, but each window must learn its own scales.
TEST_F(Scale, WindowsThatShareABasisScoreAsSeparateFitsDo) {
  generate("t.csv", "t,x,g,y", 900,
           "x = e(); print int(i / 2), x, \"g\" u(3), x * x + i / 900 + e()");
  for (const char* more :
       {"", "--test-where 't>400'", "--test t.csv", "--horizon 7", "--where 'x>-1'"}) {
    const std::string fit = fmt::format(
        "basisfit fit t.csv --terms 'poly(x) + t + g' --time t --cv 12 --interval conformal "
        "--save-model m.json {} --print ",
        more);
    for (const char* statistic : {"cv_mse", "cv_se"})
      EXPECT_NEAR(ok(fit + "stats").value(statistic),
                  ok(fit + "stats --zscore-inputs").value(statistic), 1e-12)
          << more;
    expect_same(fit + "predictions | sed -n 1,99p",
                fit + "predictions --zscore-inputs | sed -n 1,99p", {"upper"});
  }
}

TEST_F(Scale, EachGroupHasOnlyItsOwnAbsorbedLevels) {
  generate("n.csv", "x,g,h,y", 1200,
           "h = i < 12 ? 0 : int(i / 4); x = e(); print x, int(i / 12), h, x + sin(h) + e()");
  const std::string flags = " -x x --absorb h --print predictions";
  const Ran all = ok("basisfit fit n.csv --by g --save-model m.json" + flags);
  expect_same("basisfit predict m.json n.csv --where g=57",
              "basisfit fit n.csv --where g=57" + flags, {"prediction"});
  EXPECT_THAT(ok("basisfit predict m.json n.csv --contributions").numbers("prediction"),
              near(all.numbers("prediction")));
  EXPECT_LT(read("m.json").size(), 100 * 2000);
  write("new.csv", "x,g,h\n0,1,100\n");
  expect_refusal("basisfit predict m.json new.csv", 1,
                 "not seen the level \"100\" in the rows of this fit");
}

// One group has too few rows, one a constant input, one is nearly collinear, and one is sorted.
TEST_F(Scale, GroupsThatAreSummedInOnePassEqualSeparateFits) {
  generate("s.csv", "g,a,b,v,y", 30000,
           "g = i < 2 ? 900 : u(300); a = g == 3 ? i : 1000 + e(); b = g == 1 ? 5 : g == 2 ? a + "
           "e() / 1e6 : e();"
           "print g, (i % 97 ? a : \"\"), b, u(4), g == 3 ? sin(i / 2000) : a * g - b + e()");
  const std::string fit = "basisfit fit s.csv -x a,b --row-weights v --missing drop ";
  const Ran all = ok(fit + "--by g --save-model m.json");
  EXPECT_THAT(all.err, HasSubstr("g=3: the residuals are correlated along \"a\""));
  for (const int group : {0, 1, 2, 3, 299, 900}) {
    const std::string own = fmt::format(" | sed -n '1p; /^{},/p'", group),
                      alone = fmt::format("{}--where g={}", fit, group);
    const std::vector<double> expected = ok(alone).numbers("weight");
    EXPECT_THAT(ok("basisfit show m.json" + own).numbers("weight"),
                near(expected, 1e-8 * (1 + std::abs(expected[0]) + std::abs(expected[2]))))
        << group;
    const std::string counts = " --print stats | grep 'statistic\\|rows\\|mse,'";
    expect_same(fmt::format("basisfit show m.json{}{}", counts, own), alone + counts, {"value"},
                1e-9 * std::ranges::max(ok(alone + counts).numbers("value")));
  }
}

TEST_F(Scale, AFileOfManyFitsDecodesOnlyThoseThatItNeeds) {
  ok("basisfit fit data/stores.csv -y sales -x price --by store --save-model m.json; sed '/^    "
     "\\[0,/{x;s/^/x/;/^xx$/{x;s/\\[0,/[9,/;b};x}' m.json > bad.json");
  write("new.csv", "store,price\ns01,3\n");
  EXPECT_EQ(ok("basisfit predict bad.json new.csv").out, ok("basisfit predict m.json new.csv").out);
  expect_refusal("basisfit predict bad.json data/stores.csv", 1,
                 "bad.json: this is not a basisfit model, or it is damaged");
  // Any layout of the same JSON will do.
  EXPECT_EQ(ok("sed 's/],/] ,\\n/g' m.json | basisfit show -").out, ok("basisfit show m.json").out);
}

TEST_F(Scale, HundredsOfTargetsEqualSeparateFits) {
  ok(R"(awk 'BEGIN { printf "x,w"; for (j = 0; j < 300; j++) printf ",z%d", j; print "";
    for (i = 0; i < 1500; i++) { printf "%g,%g", sin(i), cos(3 * i);
      for (j = 0; j < 300; j++) printf ",%s", j % 7 == 0 && i % 50 == j % 50 ? "" : j * sin(i) + sin(i * i + j); print "" } }' > z.csv)");
  const std::string fit = "basisfit fit z.csv -x x,w --se hc3 ";
  // The lower limit sends the rows to a file.
  const Ran all = ok(fit + "-y 'z*' > all.csv; " + fit + "-y 'z*' --memory 8M | cmp - all.csv");
  for (const std::string target : {"z0", "z99", "z100", "z294", "z299"})
    expect_same(fmt::format("sed -n '1p; /^{},/p' all.csv", target),
                fmt::format("{}-y {}", fit, target), {"weight", "std_error"});
  expect_refusal("sed '700s/,[^,]*$/,-99999/' z.csv > code.csv; basisfit fit code.csv -x x -y 'z*'",
                 1, "\"z299\": -99999 may stand for");
}

TEST_F(Scale, TheLimitOnMemoryEndsAJobAndLeavesNoFile) {
  if (BASISFIT_SANITIZED) GTEST_SKIP() << "the address sanitizer has its own operator new";
  generate("g.csv", "x,g,y", 120000, "print e(), i % 30000, e()");
  expect_refusal("basisfit fit g.csv --by g --memory 20M --save-model m.json", 1,
                 "more memory than the limit of 20 MiB");
  EXPECT_THAT(files(), ElementsAre("g.csv"));
  ok(R"(awk 'BEGIN { printf "{\"terms\": ["; for (i = 0; i < 1000000; i++) printf "[],"; print "[]]}" }' > m.json)");
  expect_refusal("basisfit show m.json --memory 20M", 1, "more memory than the limit");
}

TEST_F(Scale, AJobThatCannotFitIsRefusedBeforeItStarts) {
  ok(R"(awk 'BEGIN { for (i = 0; i < 400; i++) { for (j = 0; j < 400; j++) printf "%.2f,", sin(i * j + j); print i } }' > w.csv)");
  expect_refusal("basisfit fit w.csv --terms '.*.' --memory 200M", 1,
                 "a formula of 80000 products on 400 rows needs at least");
  expect_refusal("basisfit fit w.csv --basis poly --memory 200M", 1,
                 "terms on 400 rows needs at least");
}

// A penalty factor of 1 changes nothing but the way. Many levels are so rare that folds lack them.
TEST_F(Scale, FoldsFittedLevelByLevelScoreAsThoseOfAllTerms) {
  generate("l.csv", "a,b,g,v,y", 2500,
           "g = i < 520 ? i : u(1 + u(520)); a = 50 + e() + sin(g); b = 1e4 * e();"
           "print a, b, \"g\" g, 1 + u(3), a + (g % 7 ? 0 : 3) + e()");
  for (const std::string flags :
       {"lasso --standardize --lambda 1e4,100,30,1e-3",
        "lasso --no-standardize --lambda 3,0.1 --unseen baseline",
        "elastic-net --convention glmnet --row-weights v --lambda 0.1,0.003",
        "lasso --standardize --unpenalized a --lambda 20", "ridge --standardize --lambda 300"}) {
    const std::string path = "basisfit path l.csv -x a,g,b --cv 3 --solver " + flags;
    EXPECT_THAT(ok(path + " --verbose").err, HasSubstr("3 folds fitted level by level"));
    expect_same(path, path + " --penalty-factor b=1", {"cv_mse", "cv_se"});
  }
  const std::string fit =
      "basisfit fit l.csv -x a,g,b --cv 3 --solver lasso --standardize --lambda 30 --print "
      "held-out";
  expect_same(fit, fit + " --penalty-factor b=1", {"prediction"});
  // Without the baseline, the levels determine the intercept.
  const std::string rare = fit + " --baseline g=g519";
  EXPECT_THAT(ok(rare + " --verbose").err, HasSubstr("2 folds fitted level by level"));
  expect_same(rare, rare + " --penalty-factor b=1", {"prediction"});
}

TEST_F(Scale, ALongGridEndsOnceTheErrorHasTurned) {
  generate("c.csv", "x,g,y", 30000, "g = u(2010); x = e(); print x, g, (g % 50 ? 0 : 3 * x) + e()");
  const std::string fit =
      "basisfit fit c.csv --terms 'x:factor(g)' --solver lasso --standardize --cv 2 --print stats";
  const Ran chosen = ok(fit + " --verbose");
  EXPECT_THAT(chosen.err, HasSubstr("has turned after"));
  const double lambda = chosen.value("lambda");
  const Ran near_it =
      ok(fmt::format("{} --lambda {},{},{}", fit, 1.2 * lambda, lambda, lambda / 1.2));
  EXPECT_EQ(near_it.value("lambda"), lambda);
  EXPECT_NEAR(near_it.value("cv_mse"), chosen.value("cv_mse"), 1e-12);
}

// A summary file holds QR factors, so its folds are added up, and its solver forms its own
// products.
TEST_F(Scale, FoldsTakenOffTheTotalScoreAsThoseThatAreAddedUp) {
  generate("w.csv", fmt::format("{},y", fmt::join(std::vector<std::string>(510, "x"), ",")), 1300,
           R"(for (j = 0; j < 510; j++) printf "%.3f,", x[j] = e(); print x[5] - x[9] + e())");
  const std::string flags = " --solver lasso --standardize --cv 3";
  ok("basisfit summarize w.csv --cv 3 -o w.sum");
  expect_same("basisfit path w.csv --lambda 100,3" + flags,
              "basisfit path w.sum --lambda 100,3" + flags, {"cv_mse", "cv_se", "mse", "nonzero"});
}

}  // namespace
}  // namespace basisfit
