#include <nlohmann/json.hpp>

#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// ŷ = 0.5 + 0.8·x
constexpr const char* kLine = "x,y\n1,1\n2,3\n3,2\n4,4\n";

TEST_F(Cli, FitPrintsWeightsWithTheirInference) {
  write("d.csv", kLine);
  const Ran ran = ok("basisfit fit d.csv --level 0.8");
  EXPECT_EQ(ran.header(), "term,weight,std_error,t,p_value,lower,upper");
  EXPECT_THAT(ran.numbers("weight"), ElementsAre(0.5, 0.8));
  // With 2 degrees of freedom p = 1 − |r|, so this slope's 80% interval just reaches 0.
  EXPECT_NEAR(ran.numbers("p_value")[1], 0.2, 1e-14);
  EXPECT_NEAR(ran.numbers("lower")[1], 0, 1e-14);
  EXPECT_NEAR(ran.numbers("upper")[1], 1.6, 1e-14);
  EXPECT_EQ(ran.err, "");
}

TEST_F(Cli, EachStatisticIsUnderItsName) {
  write("d.csv", kLine);
  const Ran ran = ok("basisfit fit d.csv --print stats");
  for (const auto& [name, value] : std::map<std::string, double>{{"rows", 4},
                                                                 {"rows_dropped", 0},
                                                                 {"terms", 1},
                                                                 {"df", 2},
                                                                 {"rss", 1.8},
                                                                 {"mse", 0.45},
                                                                 {"rmse", std::sqrt(0.45)},
                                                                 {"r2", 0.64},
                                                                 {"adj_r2", 0.46},
                                                                 {"sigma", std::sqrt(0.9)},
                                                                 {"sigma_ml", std::sqrt(0.45)},
                                                                 {"objective", 1.8},
                                                                 {"f_statistic", 3.2 / 0.9}}) {
    EXPECT_NEAR(ran.value(name), value, 1e-14) << name;
  }
  EXPECT_NEAR(ran.value("aic"), 6 - 2 * ran.value("log_likelihood"), 1e-13);
  EXPECT_NEAR(ran.value("bic"), 3 * std::log(4) - 2 * ran.value("log_likelihood"), 1e-13);
}

TEST_F(Cli, EachIntervalIsTheOneAskedFor) {
  // At the mean of x, h = 1/4. With 2 degrees of freedom, t = level·√(2/(1 − level²)).
  write("d.csv", kLine);
  const std::string predict =
      "basisfit fit d.csv --save-model - | basisfit predict - --grid 3 --level 0.8 --interval ";
  const double reach = 0.8 * std::sqrt(2 / 0.36 * 0.9);
  EXPECT_NEAR(ok(predict + "confidence").numbers("upper")[1], 2.5 + reach * std::sqrt(0.25), 1e-13);
  EXPECT_NEAR(ok(predict + "prediction").numbers("lower")[1], 2.5 - reach * std::sqrt(1.25), 1e-13);
}

TEST_F(Cli, TheNormOfOneWeightIsTheLasso) {
  write("d.csv", kLine);
  const std::string fit = "basisfit fit d.csv --solver lq --q 2 --lambda 2";
  EXPECT_NEAR(ok(fit).value("x"), 4 / (5 + 2.0), 1e-10);
  EXPECT_NEAR(ok(fit + " --lq-norm").value("x"), (4 - 2 / 2.0) / 5, 1e-10);
}

TEST_F(Cli, TheSeedDealsTheFolds) {
  const std::string fit = "basisfit fit data/sine.csv --cv 3 --print stats";
  EXPECT_EQ(ok(fit).value("cv_mse"), ok(fit + " --seed 1").value("cv_mse"));
  EXPECT_NE(ok(fit).value("cv_mse"), ok(fit + " --seed 2").value("cv_mse"));
}

TEST_F(Cli, ATestFileHasRowWeightsToo) {
  write("d.csv", "v,x,y\n1,1,1\n1,2,2\n1,3,3\n");
  write("t.csv", "x,y,v\n1,2,3\n2,5,1\n");
  EXPECT_NEAR(ok("basisfit fit d.csv --row-weights 1 --test t.csv --print stats").value("test_mse"),
              (3 * 1 + 1 * 9) / 4.0, 1e-14);
}

TEST_F(Cli, WithoutAnInterceptASummaryKeepsEveryLevel) {
  write("d.csv", "g,y\na,1\na,3\nb,7\nb,9\n");
  const Ran ran = ok("basisfit summarize d.csv -o - | basisfit fit --no-intercept");
  EXPECT_THAT(ran.cells("term"), ElementsAre("g=a", "g=b"));
  EXPECT_THAT(ran.numbers("weight"), near({2, 8}));
}

TEST_F(Cli, TheLassoZeroesAWeightThatRidgeOnlyShrinks) {
  const std::string fit = "basisfit fit data/two_inputs.csv --lambda 50 --solver ";
  EXPECT_EQ(ok(fit + "lasso").value("x2"), 0);
  EXPECT_THAT(ok(fit + "lasso --nonzero").cells("term"), ElementsAre("(intercept)", "x1"));
  EXPECT_GT(ok(fit + "ridge").value("x2"), 0.1);
  EXPECT_EQ(ok(fit + "ridge").header(), "term,weight");
}

// Efron, Hastie, Johnstone and Tibshirani (2004), figure 1: s3 leaves and comes back.
TEST_F(Cli, TheKnotsOfTheDiabetesDataAreThePublishedOnes) {
  const Ran ran = ok("basisfit path data/diabetes.csv --solver lasso --standardize --knots");
  EXPECT_THAT(ran.numbers("nonzero"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 10));
  EXPECT_NE(ran.numbers("bmi")[1], 0);
  EXPECT_EQ(ran.numbers("s3")[11], 0);
}

TEST_F(Cli, PathKeepsTheOrderGivenWideOrLong) {
  write("d.csv", kLine);
  const std::string path = "basisfit path d.csv --solver ridge --lambda 5,0,inf,15,5";
  const Ran wide = ok(path + " --cv 2 --select loo --test d.csv");
  EXPECT_EQ(wide.header(),
            "lambda,nonzero,df,mse,r2,aic,bic,cv_mse,cv_se,loo_mse,test_mse,(intercept),x");
  EXPECT_THAT(wide.numbers("x"), near({0.4, 0.8, 0, 0.2, 0.4}));  // 4/(5 + λ)
  EXPECT_THAT(wide.numbers("df"), near({1.5, 2, 1, 1.25, 1.5}));
  EXPECT_THAT(wide.numbers("test_mse"), near(wide.numbers("mse")));
  EXPECT_EQ(ok(path + " --long").lines().size(), 11);
  EXPECT_THAT(ok("basisfit path d.csv --solver lasso --lambda 100:1:3").cells("lambda"),
              ElementsAre("100", "10", "1"));
}

TEST_F(Cli, ASweepLeadsThePathAndIsChosenFrom) {
  const std::string flags = " data/sine.csv --basis poly --degree 0,1,3,12 --select loo";
  const Ran path = ok("basisfit path" + flags);
  EXPECT_EQ(path.header(), "degree,lambda,nonzero,df,mse,r2,aic,bic,loo_mse");
  EXPECT_THAT(path.numbers("df"), ElementsAre(1, 2, 4, 13));
  EXPECT_EQ(ok("basisfit fit --print stats" + flags).value("degree"), 3);
}

TEST_F(Cli, AllFourFormatsHoldTheSameTable) {
  write("d.csv", "a,b,y\n1,1,1\n2,2,3\n3,3,2\n4,4,4\n");
  EXPECT_THAT(ok("basisfit fit d.csv").out, HasSubstr("\nb,0,,,,,\n"));
  EXPECT_THAT(ok("basisfit fit d.csv --format tsv").out, HasSubstr("\nb\t0\tNaN\t"));
  EXPECT_THAT(ok("basisfit fit d.csv --format table").out, testing::ContainsRegex("\na +0.8 "));
  const auto json = nlohmann::json::parse(ok("basisfit fit d.csv --format json").out);
  EXPECT_EQ(json[1]["weight"], 0.8);
  EXPECT_TRUE(json[2]["std_error"].is_null());
}

TEST_F(Cli, EverySavedTableIsThePrintedOne) {
  const std::string fit = "basisfit fit data/diabetes.csv --solver lasso --standardize";
  ok(fit +
     " --save-weights weights --save-stats stats --save-path path"
     " --save-predictions predictions --save-model m.json");
  for (const char* table : {"weights", "stats", "path", "predictions"}) {
    EXPECT_EQ(ok(fit + " --print " + table).out, read(table));
  }
  EXPECT_EQ(ok("basisfit predict m.json data/diabetes.csv").out, read("predictions"));
}

TEST_F(Cli, OutputIsTheSameBytesForAnyThreadsFromAFileOrAPipe) {
  write_large("d.csv");
  for (const std::string flags :
       {"path --basis poly --solver lasso --standardize --cv 5 --holdout 0.1",
        "fit --basis spline --print predictions --interval prediction --select loo"}) {
    const std::string expected = ok("basisfit " + flags + " d.csv --threads 1").out;
    EXPECT_TRUE(ok("basisfit " + flags + " d.csv --threads 3").out == expected);
    EXPECT_TRUE(ok("cat d.csv | basisfit " + flags).out == expected);
  }
}

TEST_F(Cli, PredictMatchesByNameAndKeepsEveryRowInPlace) {
  write("d.csv", "x,g,y\n1,a,1\n2,a,2\n1,b,11\n2,b,12\n3,a,3\n");
  write("new.csv", "id,g,x\n007,b,5\n8,a,NA\n=1+1,c,2\n");
  ok("basisfit fit d.csv --save-model m.json");
  expect_refusal("basisfit predict m.json new.csv", 1, "new.csv:4");
  const Ran ran = ok("basisfit predict m.json new.csv --keep id --unseen baseline");
  EXPECT_EQ(ran.out, "id,prediction\n007,15\n8,\n'=1+1,2\n");
  EXPECT_THAT(ran.err, HasSubstr("1 row outside the range"));
  EXPECT_EQ(ok("basisfit predict m.json new.csv --unseen missing").out,
            "x,g,prediction\n5,b,15\nNA,a,\n2,c,\n");
}

TEST_F(Cli, TheModelRemembersFillsMissingWordsAndTheLogarithm) {
  write("d.csv", "x,y\n1,2\n-999,4\n3,8\n");
  ok("basisfit fit d.csv --na -999 --missing impute --log-target --save-model m.json");
  const Ran ran = ok("basisfit predict m.json d.csv");
  EXPECT_THAT(ran.numbers("prediction"), near({2, 4, 8}));
  EXPECT_THAT(ran.numbers("residual"), near({0, 0, 0}));
}

TEST_F(Cli, HeldOutRowsAreMarked) {
  write("d.csv", "x,prediction,y\n1,T,1\n2,T,2\n3,F,7\n4,T,4\n");
  const Ran ran = ok("basisfit fit d.csv --test-where prediction=F --print predictions --keep 2");
  EXPECT_EQ(ran.out,
            "prediction_data,set,prediction,residual\nT,train,1,0\nT,train,2,0\nF,test,3,4\n"
            "T,train,4,0\n");
}

TEST_F(Cli, AGridOfDatesTakesAndPrintsDates) {
  write("d.csv", "day,y\n2024-01-01,1\n2024-01-03,3\n");
  ok("basisfit fit d.csv --save-model m.json");
  EXPECT_EQ(ok("basisfit predict m.json --grid 3").out,
            "day,prediction\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n");
  EXPECT_THAT(
      ok("basisfit predict m.json --grid 2024-01-01T12:00:2024-02-01:2").numbers("prediction"),
      near({1.5, 32}));
}

TEST_F(Cli, DesignPrintsTheNamedTerms) {
  write("d.csv", "a,b,y\n2,3,1\n100,5,2\n");
  EXPECT_EQ(ok("basisfit design d.csv --basis poly").out,
            "a,b,a^2,a*b,b^2,y\n2,3,4,6,9,1\n100,5,10000,500,25,2\n");
  EXPECT_THAT(ok("basisfit design d.csv --log-target").numbers("log(y)"), near({0, std::log(2)}));
}

TEST_F(Cli, SummariesGiveWhatTheRowsGive) {
  write_large("d.csv");
  const std::string basis = " --basis poly --degree 3 --fold-column g";
  ok("head -n 7 d.csv > a.csv; (head -n 1 d.csv; tail -n +8 d.csv) > b.csv; head -n 1 d.csv > "
     "c.csv");
  ok("for f in a b c; do basisfit summarize $f.csv -o $f.sum" + basis + " || exit; done");
  const std::string path = "basisfit path --solver lasso --standardize --lambda 1000,1,0 ";
  const Ran expected = ok(path + "d.csv" + basis);
  const Ran ran = ok("basisfit merge c.sum a.sum b.sum -o - | " + path + "--cv 3");
  for (const char* column : {"mse", "cv_mse", "cv_se", "a*b", "b^3", "(intercept)"}) {
    EXPECT_THAT(ran.numbers(column), near(expected.numbers(column), 1e-10));
  }
  expect_refusal("basisfit merge a.sum a.sum -o twice.sum", 1, "twice");
  expect_refusal("head -c 10 a.sum | basisfit fit", 1, "truncated");
  expect_refusal("basisfit summarize a.csv --like a.sum -o x", 1, "not JSON");
  EXPECT_THAT(ok("basisfit design a.csv ./a.csv").err, HasSubstr("count twice"));
  expect_refusal("basisfit fit a.sum d.csv", 1, "is a summary");
  for (const char* flag : {"--cv 4", "--holdout 0.1", "--select loo", "--print predictions",
                           "--basis poly", "--row-weights a"}) {
    expect_refusal(std::string("basisfit fit a.sum ") + flag, 2, split_list(flag, ' ').front());
  }
}

TEST_F(Cli, EveryKindOfPlotIsDrawn) {
  for (const char* command :
       {"fit data/sine.csv --basis spline --interval confidence --holdout 0.2",
        "fit data/diabetes.csv", "path data/diabetes.csv --solver lasso --standardize --cv 5",
        "path data/sine.csv --basis poly --degree 1,3,5 --select loo",
        "design data/sine.csv --basis gaussian"}) {
    EXPECT_THAT(ok(fmt::format("basisfit {} --plot p.svg", command)).err,
                Not(HasSubstr("warning")));
    EXPECT_THAT(read("p.svg"), HasSubstr("</svg>"));
    std::filesystem::remove(path("p.svg"));
  }
}

TEST_F(Cli, QuietDropsNotesButNotWarnings) {
  const Ran ran = ok("basisfit --quiet fit data/diabetes.csv --solver ridge");
  EXPECT_THAT(ran.err, HasSubstr("warning"));
  EXPECT_THAT(ran.err, Not(HasSubstr("note")));
}

}  // namespace
}  // namespace basisfit
