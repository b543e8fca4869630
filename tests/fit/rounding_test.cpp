#include "cases.h"
#include "model/predict_at.h"

namespace basisfit {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Rounding, ATermThatIsZeroInATrainingSetGetsNoWeightThere) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Case c = random_case(21, 2, seed);
    c.fold = arma::join_cols(arma::zeros(13), arma::ones(8));
    c.x.col(1) = 1 - c.fold;  // Mostly 1, so that it is shifted by 1.
    c.objective().intercept = Intercept::none;
    const auto error = [&](const arma::span& training, const arma::span& test, arma::uword terms) {
      const arma::span used(0, terms - 1);
      const arma::vec weights = arma::solve(c.x(training, used), c.y(training));
      return arma::accu(arma::square(c.y(test) - c.x(test, used) * weights));
    };
    const arma::span first(0, 12);
    const arma::span second(13, 20);
    const Heard heard;
    expect_close(*c.select(Criterion::cv).fit().statistics.cv_mse,
                 (error(first, second, 2) + error(second, first, 1)) / 21, 1e-10);
    EXPECT_THAT(heard.warnings, HasSubstr("weight 0: \"x2\""));
  }
}

TEST(Rounding, AFarOutlierUnderAPenaltyIsAdmitted) {
  Case c{arma::linspace(0, 5, 60), arma::cos(arma::linspace(0, 5, 60))};
  c.basis("poly", {{"degree", {6}}}).penalty("ridge", {1});
  const Heard heard;
  EXPECT_LT(c.fit().statistics.optimality, 1e-9);
  EXPECT_THAT(heard.warnings, Not(HasSubstr("rounding errors")));
  c.x(59) = 1e6;
  EXPECT_GT(c.fit().statistics.optimality, 1e-6);
  EXPECT_THAT(heard.warnings, HasSubstr("rounding errors"));
}

TEST(Rounding, UnpenalizedPowersOfYearsFitAsPowersOfSmallNumbersDo) {
  Case c = random_case(60, 2, 5).penalty("lasso", {3});
  c.data.formula = parse_formula("poly(x1, degree=7) + x2");
  c.objective().unpenalized = {"x1"};
  c.x.col(0) = arma::floor(arma::linspace(-12, 12, 60));
  const Fit small = c.fit();
  c.x.col(0) += 2012;
  const Fit years = c.fit();
  EXPECT_EQ(years.statistics.df, 9);
  expect_close(years.statistics.objective, small.statistics.objective, 1e-11);
  expect_close(years.model.weights[7], small.model.weights[7], 1e-9);
}

TEST(Rounding, AnIntervalThatItWouldSwampIsLeftEmpty) {
  Case c{arma::vec{3e4, 5e4, 9e4, 14e4}, arma::vec{1, 2, 0, 1}};
  c.basis("poly", {{"degree", {4}}}).penalty("ridge", {});
  c.objective().prior = Prior{1, 1};
  const Model model = c.fit().model;
  const Predictor predictor(model, Interval{Interval::Of::confidence});
  EXPECT_TRUE(std::isnan(predict_at(predictor, &c.x(1)).upper));
  // With so weak a prior, the fit at a row is as uncertain as the row itself.
  c.x /= 1e4;
  c.objective().prior = Prior{1, 1e5};
  const Model scaled = c.fit().model;
  EXPECT_NEAR(predict_at(Predictor(scaled, Interval{Interval::Of::confidence}), &c.x(1)).upper,
              3.959964, 1e-6);
}

TEST(Advice, StandardizingIsRecommendedOnlyWhereUnitsDiffer) {
  Case c = random_case(50, 2, 1).penalty("ridge", {1});
  c.x.col(0) = arma::exp(3 * c.x.col(0));
  const Heard heard;
  std::ignore = Case(c).basis("gaussian", {{"count", {30}}, {"width", {0.1}}}).fit();
  EXPECT_THAT(heard.warnings, Not(HasSubstr("--standardize")));
  std::ignore = c.fit();
  EXPECT_THAT(heard.warnings, HasSubstr("--standardize"));
}

TEST(Advice, APathSaysWhenItsLastLambdaIsTheBest) {
  Case c = random_case(50, 2, 1).penalty("ridge", {1e4, 1e3});
  c.data.rules.folds = 5;
  c.request.search.cross_validate = true;
  const Heard heard;
  std::ignore = c.path();
  EXPECT_THAT(heard.warnings, HasSubstr("λ = 1000 is at the end of the grid"));
}

TEST(Conventions, GlmnetWithoutAnInterceptScalesTheTargetAboutZero) {
  Case c = random_case(20, 1, 1).penalty("ridge", {2});
  c.objective().convention = Convention::glmnet;
  c.objective().intercept = Intercept::none;
  const double penalty =
      20 * 2 / std::sqrt(arma::mean(arma::square(c.y))) * arma::var(c.x.col(0), 1);
  expect_close(c.fit().model.weights[1], arma::dot(c.x, c.y) / (arma::dot(c.x, c.x) + penalty),
               1e-12);
}

}  // namespace
}  // namespace basisfit
