// Losses, priors, penalties and sandwiches, where two of them meet.
#include "fit/cases.h"
#include "model/predict_at.h"

namespace basisfit {
namespace {

arma::vec residuals_of(const Case& c, const Model& model) {
  const Predictor predictor(model, {});
  arma::vec residuals = c.y;
  for (arma::uword i = 0; i < c.y.n_elem; ++i)
    residuals[i] -= predict_at(predictor, arma::rowvec(c.x.row(i)).memptr()).value;
  return residuals;
}

/// The precision p of the prior on the weight of x1, from its condition x1ᵀ·V·r = p·w.
double precision_of_first(const Case& c, const Model& model) {
  return arma::dot(c.x.col(0), c.weights() % residuals_of(c, model)) / model.weights[1];
}

TEST(PenaltyBesideAPrior, MeetsTheLassosConditionsAndKeepsThePriorsScale) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    constexpr double kLambda = 25;
    Case c = random_case(80, 5, seed, seed % 2 == 0);
    c.y += arma::sin(2 * c.x.col(1));
    c.data.formula = parse_formula("shrink(x1) + smooth(x2, count=6) + x3 + x4 + x5");
    const double precision = precision_of_first(c, c.fit().model);
    const Fit fit = c.penalty("lasso", {kLambda}).fit();
    expect_close(precision_of_first(c, fit.model), precision, 1e-6);
    const arma::vec r = residuals_of(c, fit.model), pulls = 2 * c.x.t() * (c.weights() % r);
    expect_close(fit.statistics.rss, arma::dot(c.weights(), arma::square(r)), 1e-9);
    EXPECT_NEAR(pulls[1], 0, 1e-6);  // The smooth's straight line is free.
    for (arma::uword j = 2; j < 5; ++j) {
      const double weight = fit.model.weights[fit.model.weights.size() - 5 + j];
      EXPECT_NEAR(weight == 0 ? std::max(std::abs(pulls[j]), kLambda) : pulls[j],
                  weight < 0 ? -kLambda : kLambda, 1e-6);
    }
  }
}

TEST(PenaltyBesideAPrior, TendsToTheSmoothFit) {
  Case c = random_case(60, 3, 4, true);
  c.data.formula = parse_formula("smooth(x1, count=7) + x2 + x3");
  const Fit plain = c.fit(), ridge = c.penalty("ridge", {1e-9}).fit();
  expect_close(ridge.statistics.df, plain.statistics.df, 1e-7);
  EXPECT_LT(arma::norm(residuals_of(c, ridge.model) - residuals_of(c, plain.model)), 1e-6);
}

// MacKay's conditions for the greatest evidence, with the intercept's flat prior.
TEST(PenaltyBesideAPrior, MayBeAPriorItself) {
  Case c = random_case(50, 4, 5);
  c.data.formula = parse_formula("shrink(x1) + x2 + x3 + x4");
  const double precision = precision_of_first(c, c.fit().model);
  c.penalty("ridge", {}).objective().prior = Prior();
  const Fit fit = c.fit();
  const double lambda = fit.statistics.lambda,
               variance = std::pow(fit.statistics.noise_sd.value(), 2);
  const arma::vec w(fit.model.weights), precisions{0, precision, lambda, lambda, lambda};
  const arma::mat bread =
      (with_ones(c.x).t() * with_ones(c.x) + arma::diagmat(precisions)).eval().i();
  expect_close(variance * 49, fit.statistics.rss + arma::dot(precisions, arma::square(w)), 1e-6);
  expect_close(lambda * arma::dot(w.tail(3), w.tail(3)) / variance,
               3 - lambda * arma::trace(bread.submat(2, 2, 4, 4)), 1e-6);
  expect_close(fit.std_errors[3], std::sqrt(variance * bread(3, 3)), 1e-6);
}

TEST(PenaltyBesideAPrior, TakesMoreTermsThanRows) {
  Case c = random_case(14, 3, 6);
  c.y += 3 * arma::sin(2 * c.x.col(0));
  c.data.formula = parse_formula("smooth(x1, count=12) + smooth(x2, count=12) + x3");
  const Fit plain = c.fit(), ridge = c.penalty("ridge", {1e-11}).fit();
  EXPECT_TRUE(ridge.model.dependences.empty());
  EXPECT_LT(arma::norm(residuals_of(c, ridge.model) - residuals_of(c, plain.model)), 1e-6);
}

void expect_errors(const Fit& fit, const arma::mat& hessian, const arma::mat& meat) {
  const arma::mat covariance = hessian.i() * meat * hessian.i();
  for (arma::uword j = 0; j < covariance.n_rows; ++j)
    expect_close(fit.std_errors[j], std::sqrt(covariance(j, j)), 1e-6);
}

TEST(Sandwich, OfAShrunkTermHasThePriorInItsMeat) {
  Case c = random_case(40, 3, 2, true);
  c.data.formula = parse_formula("shrink(x1) + x2 + x3");
  c.request.inference.sandwich = SandwichRequest();
  const Fit fit = c.fit();
  const arma::mat z = with_ones(c.x), scores = z.each_col() % (c.v % residuals_of(c, fit.model));
  const arma::mat prior = arma::diagmat(arma::vec{0, precision_of_first(c, fit.model), 0, 0});
  expect_errors(fit, z.t() * arma::diagmat(c.v) * z + prior,
                scores.t() * scores + std::pow(fit.statistics.noise_sd.value(), 2) * prior);
}

TEST(Sandwich, OfHubersLossHasOnlyTheInnerRowsInItsBread) {
  Case c = random_case(90, 2, 3, true);
  c.y.head(8) += 12;
  c.request.loss = c.data.columns.loss = find_loss("huber");
  c.request.inference.sandwich = SandwichRequest();
  const Fit fit = c.fit();
  const arma::mat z = with_ones(c.x).eval().each_col() % arma::sqrt(c.v);
  const arma::vec r = arma::sqrt(c.v) % residuals_of(c, fit.model);
  const double corner = 1.345 * arma::median(arma::abs(r)) / 0.6745;
  const arma::mat inner = z.rows(arma::find(arma::abs(r) <= corner)),
                  scores = z.each_col() % arma::clamp(r, -corner, corner);
  EXPECT_LT(arma::norm(arma::sum(scores)), 1e-6);
  expect_errors(fit, inner.t() * inner, scores.t() * scores);
}

}  // namespace
}  // namespace basisfit
