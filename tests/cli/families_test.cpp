#include <array>

#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Families : public Cli {
 protected:
  /// Inputs u and w, a category g, an exposure, a fold f, and a target for each family.
  void write_outcomes(int rows) {
    write_rows("u,w,g,exposure,f,yes,count,amount", rows,
               "u, w, \"g\" i % 3, 1 + i % 4, i % 5, (e * e < 1 / (1 + exp(1 - 2 * u + w))), "
               "int((1 + i % 4) * exp(u - w + e)), exp(u + w + e)");
  }

  /// 30 of 40 rows with x = 1 say Yes, and 10 of 60 with x = 0.
  void write_two_by_two() {
    write_rows("x,y", 100, R"(i < 40, (i < 30 || i >= 90 ? "Yes" : "No"))");
  }

  /// The mean over the rows of an awk expression of the columns of a table.
  double mean_of(const std::string& command, const std::string& expression) {
    return std::stod(
        ok(fmt::format(
               R"({} | awk -F, 'NR > 1 {{ sum += {} }} END {{ printf "%.17g", sum / (NR - 1) }}')",
               command, expression))
            .out);
  }

  static constexpr std::array kAll{"-y yes --family binomial ", "-y count --family poisson ",
                                   "-y amount --family gamma "};
};

TEST_F(Families, ATwoByTwoTableGivesItsOddsRatio) {
  write_two_by_two();
  const Ran ran = ok("basisfit fit d.csv");
  EXPECT_THAT(ran.err, HasSubstr("\"y\" is \"Yes\""));
  EXPECT_THAT(ran.numbers("weight"), near({std::log(10.0 / 50), std::log(15.0)}));
  EXPECT_THAT(ran.numbers("std_error"),
              near({std::sqrt(0.1 + 0.02), std::sqrt(0.1 + 0.02 + 0.1 + 1.0 / 30)}, 1e-9));
  EXPECT_THAT(ok("basisfit fit d.csv --baseline y=Yes").numbers("weight"),
              near({std::log(5.0), -std::log(15.0)}));

  const Ran stats = ok("basisfit fit d.csv --print stats");
  const auto deviance = [](double yes, double no) {
    return -2 * (yes * std::log(yes / (yes + no)) + no * std::log(no / (yes + no)));
  };
  EXPECT_NEAR(stats.value("deviance"), deviance(30, 10) + deviance(10, 50), 1e-10);
  EXPECT_NEAR(stats.value("null_deviance"), deviance(40, 60), 1e-10);
  EXPECT_NEAR(stats.value("aic"), stats.value("deviance") + 4, 1e-10);
  EXPECT_NEAR(stats.value("auc"), (30 * 50 + (30 * 10 + 10 * 50) / 2.0) / (40 * 60), 1e-14);
  EXPECT_LT(stats.value("optimality"), 1e-9);
}

TEST_F(Families, SharesWithTheirTrialsAreTheRowsTheyCount) {
  write_two_by_two();
  const Ran shares =
      ok("printf 'x,y,n\\n1,0.75,40\\n0,0.2,30\\n0,0.13333333333333333,30\\n' | "
         "basisfit fit --family binomial --row-weights n --se classical");
  for (const char* column : {"weight", "std_error", "p_value"})
    EXPECT_THAT(shares.numbers(column),
                relatively_near(ok("basisfit fit d.csv").numbers(column), 1e-7));
}

TEST_F(Families, ATargetOfTextIsReadAsPeopleTypeIt) {
  write_two_by_two();
  const std::string plain = ok("basisfit fit d.csv --save-model m.json").out;
  ok("sed '2s/Yes/YES/; 3s/Yes/ yes/; 50s/No/no/; 51s/No/NO/' d.csv > typed.csv");
  EXPECT_EQ(ok("basisfit fit typed.csv").out, plain);
  EXPECT_EQ(ok("sed 's/Yes/10/; s/No/2/' d.csv | basisfit fit --categorical y").out, plain);
  EXPECT_EQ(ok("basisfit predict m.json typed.csv --print stats").out,
            ok("basisfit predict m.json d.csv --print stats").out);
  ok("sed '7s/Yes/Maybe/' d.csv > three.csv");
  expect_refusal("basisfit fit three.csv", 1, "3 levels");
  expect_refusal("basisfit predict m.json three.csv", 1, "three.csv:7");
  expect_refusal("basisfit fit d.csv --family poisson", 1, "holds text");
  expect_refusal("basisfit fit d.csv --baseline y=Maybe", 1, "its levels are");
}

TEST_F(Families, ZerosAndOnesStayGaussianWithANote) {
  write_outcomes(50);
  EXPECT_THAT(ok("basisfit fit d.csv -y yes -x u").err, HasSubstr("--family binomial"));
  EXPECT_EQ(ok("basisfit fit d.csv -y yes -x u --family gaussian").err, "");
  EXPECT_EQ(ok("basisfit fit d.csv -y u -x w").err, "");
}

TEST_F(Families, ATargetOutOfRangeNamesItsLine) {
  ok("printf 'x,y\\n1,1\\n2,0\\n3,1.5\\n4,-1\\n' > d.csv");
  expect_refusal("basisfit fit d.csv --family gamma", 1, "d.csv:3");
  expect_refusal("basisfit fit d.csv --family binomial", 1, "d.csv:4");
  expect_refusal("basisfit fit d.csv --family poisson", 1, "d.csv:5");
  expect_refusal("basisfit fit d.csv --family poisson --where x=2", 1, "the same in all rows");
}

TEST_F(Families, RatesAreCountsOverExposures) {
  ok("printf 'g,t,y\\na,1,2\\na,3,10\\nb,2,1\\nb,6,3\\n' > d.csv");
  const std::string fit = "basisfit fit d.csv --family poisson --terms '. + offset(log(t))' ";
  const Ran ran = ok(fit + "--se classical --save-model m.json");
  EXPECT_THAT(ran.numbers("weight"), near({std::log(3.0), std::log(0.5 / 3)}));
  EXPECT_THAT(ran.numbers("std_error"),
              near({std::sqrt(1.0 / 12), std::sqrt(1.0 / 12 + 1.0 / 4)}, 1e-9));
  EXPECT_THAT(ok("basisfit predict m.json d.csv").numbers("prediction"), near({3, 9, 1, 3}));
  EXPECT_THAT(ok("basisfit predict m.json d.csv --derivative t").numbers("derivative"),
              near({3, 3, 0.5, 0.5}));
  EXPECT_THAT(ok("basisfit predict m.json d.csv --average").numbers("prediction"), near({4}));
  EXPECT_NEAR(ok(fit + "--print stats").value("dispersion"), (1.0 / 3 + 1.0 / 9) / 2, 1e-9);
  const Ran parts = ok("basisfit predict m.json d.csv --contributions");
  EXPECT_NEAR(
      parts.numbers("(mean)")[1] + parts.numbers("g")[1] + parts.numbers("offset(log(t))")[1],
      std::log(9.0), 1e-12);
}

TEST_F(Families, AnOffsetIsTakenOffAGaussianTarget) {
  write_rows("u,w,y,less", 60, "u, w, u + e, u + e - 3 * w - u * u");
  for (const std::string flags :
       {"", " --loss huber", " --se hc3", " --solver lasso --cv 3", " --quantile 0.31"}) {
    EXPECT_THAT(ok("basisfit fit d.csv -y y --terms 'u + offset(3*w) + offset(u^2)'" + flags)
                    .numbers("weight"),
                near(ok("basisfit fit d.csv -y less -x u" + flags).numbers("weight"), 1e-8));
  }
  expect_refusal("basisfit fit d.csv -y y --terms 'u*offset(w)'", 2, "only be added");
}

// Enough rows that the rounds start from a sample.
TEST_F(Families, TheScoresAreOrthogonalToEveryTerm) {
  write_outcomes(130'000);
  for (const std::string family : kAll) {
    const std::string table =
        "basisfit fit d.csv " + family + "--terms 'u*w + g' --print predictions --keep u,w";
    const std::string score = family.find("gamma") != std::string::npos ? "$4 / $3" : "$4";
    EXPECT_NEAR(mean_of(table, score), 0, 1e-11) << family;
    EXPECT_NEAR(mean_of(table, "$1 * $2 * " + score), 0, 1e-11) << family;
  }
}

TEST_F(Families, APenaltyMeetsItsConditions) {
  write_outcomes(400);
  const std::string fit = "basisfit fit d.csv -y yes --family binomial -x u,w --lambda 5 --solver ";
  const std::string table = " --print predictions --keep u";
  EXPECT_NEAR(800 * mean_of(fit + "lasso" + table, "$1 * $3"), 5, 1e-8);
  EXPECT_NEAR(400 * mean_of(fit + "ridge" + table, "$1 * $3"), 5 * ok(fit + "ridge").value("u"),
              1e-8);
  EXPECT_THAT(
      ok(fit + "lasso --relax").numbers("weight"),
      near(ok("basisfit fit d.csv -y yes --family binomial -x u,w").numbers("weight"), 1e-9));
}

TEST_F(Families, APathIsItsSingleFits) {
  write_outcomes(300);
  ok("echo 0.5,0.5,rare,1,2,1,3,2 >> d.csv");
  for (const std::string family : kAll) {
    for (const std::string solver :
         {"lasso", "ridge", "elastic-net --penalty-factor w=3 --convention glmnet"}) {
      const std::string flags = fmt::format(
          "d.csv {}--terms 'poly(u) + w + g + offset(exposure/9)' --fold-column f --standardize "
          "--solver {}",
          family, solver);
      const Ran path = ok("basisfit path " + flags + " --lambda 3:0.001:12 --verbose");
      const Ran few = ok("basisfit path " + flags + " --lambda " + path.cells("lambda")[3] + "," +
                         path.cells("lambda")[11]);
      EXPECT_THAT(path.err, Not(HasSubstr("the path takes Newton's rounds")));
      for (const char* column :
           {"df", "loss", "aic", "cv_loss", "cv_se", "u", "g=g1", "(intercept)"})
        EXPECT_THAT((std::vector{path.numbers(column)[3], path.numbers(column)[11]}),
                    near(few.numbers(column), 1e-6))
            << flags << column;
    }
  }
}

TEST_F(Families, FoldsAreFitsOfTheOtherRows) {
  write_outcomes(200);
  for (const std::string family : kAll) {
    const std::string fit = "basisfit fit d.csv " + family + "-x u,g --print stats ";
    double loss = 0, squares = 0;
    for (int fold = 0; fold < 5; ++fold) {
      const Ran one = ok(fit + fmt::format("--test-where f={}", fold));
      loss += one.value("test_loss") / 5;
      squares += one.value("test_mse") / 5;
    }
    const Ran all = ok(fit + "--fold-column f");
    EXPECT_NEAR(all.value("cv_loss"), loss, 1e-9);
    EXPECT_NEAR(all.value("cv_mse"), squares, 1e-8);
  }
}

TEST_F(Families, UnixTimesPredictAsSharesDo) {
  write_rows("t,u,y", 500,
             "sprintf(\"%d\", 1700000000 + 64 * i), i / 512, (e * e < 0.5 + 0.4 * sin(i / 70))");
  const std::string fit =
      "basisfit fit d.csv --family binomial --basis poly --degree 7 --print predictions -x ";
  EXPECT_THAT(ok(fit + "t").numbers("prediction"),
              near(ok(fit + "u").numbers("prediction"), 1e-11));
}

TEST_F(Families, AFarRowIsFittedLikeAnyOther) {
  const std::string rows = "printf 'x,y\\n1,0\\n2,1\\n3,0\\n3,1\\n4,0\\n5,1\\n";
  const Ran with = ok(rows + "1e9,1\\n' | basisfit fit --family binomial --strict");
  EXPECT_THAT(with.numbers("weight"),
              near(ok(rows + "' | basisfit fit --family binomial").numbers("weight"), 1e-7));
  // A first step from these counts overshoots by far.
  const std::string table =
      "printf 'x,y\\n0,1\\n1,0\\n2,90000\\n3,0\\n4,2\\n300,0\\n' | basisfit fit --family poisson "
      "--strict --print predictions";
  EXPECT_NEAR(mean_of(table, "$1 * $4"), 0, 1e-6);
}

TEST_F(Families, SeparatedRowsAreSetAside) {
  write_outcomes(120);
  const std::vector<double> without =
      ok("basisfit fit d.csv -y count --family poisson -x u,g").numbers("std_error");
  ok("printf '0.1,0.2,zz,1,1,0,0,1\\n0.7,0.2,zz,1,2,0,0,1\\n' >> d.csv");
  const Ran ran = ok("basisfit fit d.csv -y count --family poisson -x u,g");
  EXPECT_THAT(ran.err, HasSubstr("\"g=zz\" would predict 2 rows perfectly"));
  EXPECT_EQ(ran.cells("p_value").back(), "");
  EXPECT_NEAR(std::stod(ran.cells("std_error")[1]), without[1], 1e-9);

  const Ran absorbed =
      ok("basisfit fit d.csv -y count --family poisson -x u --absorb g --save-model m.json");
  EXPECT_NEAR(absorbed.numbers("std_error")[0], without[1], 1e-9);
  EXPECT_EQ(ok("basisfit predict m.json d.csv").cells("prediction").back(), "");
  for (const std::string held : {"--solver ridge --no-standardize --lambda 1e-7",
                                 "--bounds g=-20:", "--terms 'u + shrink(g)'"})
    ok("basisfit fit d.csv -y count --family poisson --strict " + held +
       (held.starts_with("--terms") ? "" : " -x u,g"));
}

TEST_F(Families, ASeparatedLevelHasNoWeightEffectOrScore) {
  ok(R"(printf 'g,y\na,0\na,0\nb,2\nb,0\nb,4\nc,1\nc,5\n' > d.csv)");
  const Ran first = ok("basisfit fit d.csv --family poisson");
  EXPECT_THAT(first.err, AllOf(HasSubstr("weight on \"g=a\" would"),
                               HasSubstr("--baseline \"g=b\""), Not(HasSubstr("weight 0"))));
  const Ran ran = ok("basisfit fit d.csv --family poisson --baseline g=b --save-model m.json");
  EXPECT_THAT(ran.cells("weight"), ElementsAre(Not(""), "", Not("")));
  EXPECT_NEAR(std::stod(ran.cells("weight")[2]), std::log(1.5), 1e-12);
  EXPECT_THAT(ok("basisfit show m.json --print effects").cells("effect"),
              ElementsAre(Not(""), "", Not("")));
  const Ran scores = ok("basisfit predict m.json d.csv --print stats");
  EXPECT_THAT(scores.out, HasSubstr("rows,5\n"));
  EXPECT_THAT(scores.err, HasSubstr("infinite weight on \"g=a\""));
}

TEST_F(Families, AnOffsetAloneGivesTheRateOfAllRows) {
  write_rows("t,y", 800, "0.2 + u, int(3 * w * (0.2 + u))");
  const double rate = mean_of("cat d.csv", "$2") / mean_of("cat d.csv", "$1");
  EXPECT_NEAR(
      ok("basisfit fit d.csv --family poisson --terms 'offset(log(t))'").numbers("weight")[0],
      std::log(rate), 1e-5);
  write_rows("t,g,y", 60, "3000 * u, i % 2, 1 + int(300 * u * w)");
  expect_refusal("basisfit fit d.csv --family poisson --terms 'g + offset(t)'", 1, "offset(log(");
}

TEST_F(Families, AConcavePenaltySettlesAtEveryLambda) {
  write_outcomes(150);
  ok("basisfit path d.csv -y count --family poisson --terms 'poly(u) * g + poly(w)' --solver "
     "lq --q 0.5 --standardize --strict");
}

TEST_F(Families, StepsThatGoAstrayStartAfresh) {
  write_rows("x,y", 2000, "u, (w < 0.1 + 0.3 * u)");
  ok(R"(printf 'x,y\n0,0\n0.49,0\n0.501,0\n0.499,1\n0.51,1\n1,1\n' | basisfit fit --family binomial --save-model m.json)");
  const Ran stepped =
      ok("for i in 1 2 3 4 5 6 7 8; do basisfit summarize d.csv --like m.json -o s && basisfit fit "
         "s --save-model m.json > w.csv; done; cat w.csv");
  EXPECT_THAT(stepped.err, HasSubstr("gone astray"));
  EXPECT_NEAR(stepped.numbers("weight")[1],
              ok("basisfit fit d.csv --family binomial").numbers("weight")[1], 1e-9);
}

TEST_F(Families, TheInverseOfAYesOrNoTakesAProbability) {
  write_rows("x,y", 300, R"(u, (w < u ? "yes" : "no"))");
  const std::vector<double> w = ok("basisfit fit d.csv --save-model m.json").numbers("weight");
  EXPECT_NEAR(ok(R"(printf 'y\n0.5\n' | basisfit predict m.json --inverse)").numbers("estimate")[0],
              -w[0] / w[1], 1e-9);
}

TEST_F(Families, SeparationByASumOfTermsIsFoundToo) {
  write_rows("a,b,c,y", 90, "i % 3, i % 3 + (i % 5 == 0) * u, w, (i % 5 == 0 && i > 0 || e > 0.2)");
  const Ran ran = ok("basisfit fit d.csv --family binomial");
  EXPECT_THAT(ran.err, HasSubstr("\"a\", \"b\" would predict"));
  EXPECT_THAT(ran.cells("p_value"), ElementsAre(Not(""), "", "", Not("")));
  write_rows("a,b,y", 90, "u, w, (u + w > 1)");
  expect_refusal("basisfit fit d.csv --family binomial", 1, "--solver ridge");
}

TEST_F(Families, ASmoothFindsItsCurve) {
  write_rows("x,truth,y", 4000, "u, 2 * sin(6 * u), (w < 1 / (1 + exp(-2 * sin(6 * u))))");
  for (const std::string basis : {"smooth", "auto"}) {
    EXPECT_LT(mean_of("basisfit fit d.csv -x x --family binomial --strict --print predictions "
                      "--keep truth --basis " +
                          basis,
                      "(log($2 / (1 - $2)) - $1) ^ 2"),
              0.02);
  }
}

TEST_F(Families, IntervalsStayInTheTargetsRange) {
  write_outcomes(300);
  ok("basisfit fit d.csv -y count --family poisson -x u,w --interval conformal --save-model "
     "m.json");
  EXPECT_GE(
      ok("basisfit predict m.json d.csv --interval conformal --print stats").value("coverage"),
      0.93);
  EXPECT_THAT(ok("basisfit predict m.json d.csv --interval conformal").numbers("lower"),
              testing::Each(testing::Ge(0)));
  const Ran band = ok("basisfit predict m.json d.csv --interval confidence");
  EXPECT_NEAR(band.numbers("lower")[5] * band.numbers("upper")[5],
              std::pow(band.numbers("prediction")[5], 2), 1e-9);
  expect_refusal("basisfit predict m.json d.csv --interval prediction", 2, "conformal");
  expect_refusal(
      "basisfit fit d.csv -y yes --family binomial -x u --interval conformal --save-model n.json",
      2, "confidence");
}

TEST_F(Families, StepsFromSummariesReachTheFitOfAllRows) {
  write_outcomes(600);
  ok("head -n 301 d.csv > a.csv; sed 2,301d d.csv > b.csv");
  for (const auto& [model, objective] :
       {std::pair<std::string, std::string>{"-y yes --family binomial --terms 'poly(u) + g'", ""},
        {"-y count --family poisson --terms 'u + offset(log(exposure))' --absorb g",
         "--solver ridge --lambda 0.1 --convention mean"}}) {
    ok(fmt::format("head -n 99 d.csv | basisfit fit {} {} --save-model m.json", model, objective));
    const std::string step =
        "for part in a b; do basisfit summarize $part.csv --like m.json -o $part.sum; done; "
        "basisfit fit a.sum b.sum --save-model m.json " +
        objective;
    EXPECT_THAT(ok(step).err, HasSubstr("has not settled"));
    for (int round = 0; round < 4; ++round) ok(step);
    const Ran last = ok(step + " --strict"),
              whole = ok(fmt::format("basisfit fit d.csv {} {}", model, objective));
    EXPECT_THAT(last.numbers("weight"), near(whole.numbers("weight"), 1e-9));
    EXPECT_EQ(last.header(), whole.header());
  }
  ok("basisfit summarize b.csv --like m.json -o b.sum; basisfit fit a.csv -y count --family "
     "poisson --terms 'u + offset(log(exposure))' --absorb g --save-model m.json; basisfit "
     "summarize a.csv --like m.json -o a.sum");
  expect_refusal("basisfit merge a.sum b.sum -o all.sum", 1, "different models");
  expect_refusal("basisfit fit a.sum --solver lasso", 2, "one λ");
}

TEST_F(Families, ThreadsChangeNoBit) {
  write_outcomes(30'000);
  const std::string path =
      "basisfit path d.csv -y yes --family binomial --terms 'spline(u) + w + g' --solver lasso "
      "--cv 3 --lambda 100:1:6 --threads ";
  EXPECT_EQ(ok(path + "1").out, ok(path + "2").out);
}

TEST_F(Families, APlotShowsSharesOrCalibration) {
  write_outcomes(300);
  const std::string fit = "basisfit fit d.csv -y yes --family binomial --plot p.gp > /dev/null -x ";
  EXPECT_THAT(ok(fit + "u && cat p.gp").out,
              testing::AllOf(HasSubstr("probability of yes"), Not(HasSubstr("observed share"))));
  EXPECT_THAT(ok(fit + "u,w && cat p.gp").out, HasSubstr("observed share"));
}

}  // namespace
}  // namespace basisfit
