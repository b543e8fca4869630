#include <algorithm>
#include <map>

#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

using Quantiles = Cli;

TEST_F(Quantiles, OfLevelsAreTheirOrderStatistics) {
  write_rows("g,y", 202, "\"g\" i % 2, (i % 2 + 1) * int(i / 2) ^ 2");
  EXPECT_THAT(ok("basisfit fit d.csv --quantile 0.9").numbers("weight"), near({8100, 8100}, 1e-9));
  EXPECT_THAT(ok("printf 'y\\n1\\n2\\n4\\n9\\n' | basisfit fit -y y --quantile 0.5 --print stats")
                  .value("loss"),
              testing::DoubleNear(1.25, 1e-14));
}

// Of the long file, only the rows near the fit are held one by one.
TEST_F(Quantiles, ManyRowsGiveTheOptimumOfFew) {
  write_rows("u,w,g,v,y", 1500,
             "u, w, (i % 500 ? \"g\" i % 2 : \"rare\"), 20 + i % 41, u + w + (1 + 3 * u) * e ^ 3");
  ok("awk -F, '{ for (k = 0; k < (NR == 1 ? 1 : $4); k++) print }' d.csv > long.csv");
  for (const std::string flags :
       {"0.9", "0.02", "0.5 --solver lasso --lambda 300", "0.7 --solver ridge --lambda 900"}) {
    EXPECT_THAT(
        ok("basisfit fit long.csv -x u,w,g --quantile " + flags).numbers("weight"),
        near(
            ok("basisfit fit d.csv -x u,w,g --row-weights v --quantile " + flags).numbers("weight"),
            1e-8))
        << flags;
  }
}

TEST_F(Quantiles, APenaltyMeetsItsConditions) {
  // Below the least row, each pulls with its share: 0.8·Σx = 4.8.
  ok("printf 'x,y\\n1,10\\n2,20\\n3,45\\n' > d.csv");
  const std::string fit = "basisfit fit d.csv --quantile 0.8 --no-intercept --solver ";
  EXPECT_NEAR(ok(fit + "ridge --lambda 2").value("x"), 1.2, 1e-12);
  EXPECT_EQ(ok(fit + "lasso --lambda 4.81").value("x"), 0);
  EXPECT_NEAR(ok(fit + "lasso --lambda 4.79").value("x"), 10, 1e-12);
  EXPECT_NEAR(ok(fit + "elastic-net --lambda 4 --l1-ratio 0.5").value("x"), 0.7, 1e-12);
}

TEST_F(Quantiles, APathStartsWithNoTermAndFoldsChooseByTheLoss) {
  write_rows("u,w,y", 150, "u, w, 3 * u + e");
  const Ran path = ok("basisfit path d.csv --quantile 0.75 --solver lasso --cv 3");
  EXPECT_THAT(path.header(), HasSubstr("df,loss,r2,aic,bic,cv_loss,cv_se"));
  EXPECT_EQ(path.numbers("nonzero").front(), 0);
  EXPECT_EQ(path.numbers("nonzero")[5], 1);
  EXPECT_NEAR(
      ok("basisfit fit d.csv --quantile 0.75 --solver lasso --cv 3 --print stats").value("cv_loss"),
      std::ranges::min(path.numbers("cv_loss")), 1e-3);
}

TEST_F(Quantiles, NeitherUnitsNorOutliersMoveTheFit) {
  write_rows("t,u,y,far", 301,
             "sprintf(\"%d\", 1700000000 + 64 * i), i / 512, sin(i / 50) + e, sin(i / 50) + e + (e "
             "> 0.99) * 1e9");
  const std::string fit =
      "basisfit fit d.csv --quantile 0.4 --basis poly --degree 6 --print predictions ";
  const std::vector<double> plain = ok(fit + "-x u -y y").numbers("prediction");
  EXPECT_THAT(ok(fit + "-x t -y y").numbers("prediction"), near(plain, 1e-9));
  EXPECT_THAT(ok(fit + "-x u -y far").numbers("prediction"), near(plain, 1e-6));
}

TEST_F(Quantiles, TheErrorOfAMedianFollowsFromTheDensity) {
  write_rows("y", 20'000, "u");
  EXPECT_NEAR(ok("basisfit fit d.csv -y y --quantile 0.5").numbers("std_error")[0],
              0.5 / std::sqrt(20'000), 2e-5);
  write_rows("x,y", 100, "u, (i % 9 == 0)");
  const Ran ties = ok("basisfit fit d.csv --quantile 0.5");
  EXPECT_THAT(ties.err, HasSubstr("no standard errors"));
  EXPECT_EQ(ties.cells("p_value").back(), "");
}

TEST_F(Quantiles, RefuseWhatTheyCannotFitByName) {
  write_rows("x,g,y", 50, "u, \"g\" i % 3, e");
  for (const auto& [flags, mention] :
       std::map<std::string, std::string>{{"--terms 'smooth(x)'", "smooth()"},
                                          {"--basis auto", "--basis auto"},
                                          {"--absorb g", "--absorb"},
                                          {"--nonnegative", "--nonnegative"},
                                          {"--solver group-lasso", "other solvers"},
                                          {"--family poisson", "--family"}})
    expect_refusal("basisfit fit d.csv --quantile 0.5 " + flags, 2, mention);
  expect_refusal("basisfit fit d.csv --quantile 1", 2, "--quantile");
}

}  // namespace
}  // namespace basisfit
