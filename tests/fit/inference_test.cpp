#include <numbers>

#include "cases.h"
#include "model/predict_at.h"

namespace basisfit {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

TEST(Statistics, AreThoseWorkedOutByHand) {
  // ŷ = 0.5 + 0.8·x, with residuals −0.3, 0.9, −0.9, 0.3 and TSS = 5.
  const Statistics s = Case{arma::vec{1, 2, 3, 4}, {1, 3, 2, 4}}.fit().statistics;
  const double log_likelihood = -2 * (std::log(kTwoPi * 0.45) + 1);
  for (const auto& [actual, expected] : {std::pair{s.rss, 1.8},
                                         {s.mse, 0.45},
                                         {s.r2, 0.64},
                                         {s.adj_r2, 0.46},
                                         {s.sigma, std::sqrt(0.9)},
                                         {s.sigma_ml, std::sqrt(0.45)},
                                         {*s.f_statistic, 3.2 / 0.9},
                                         {s.log_likelihood, log_likelihood},
                                         {s.aic, 6 - 2 * log_likelihood},
                                         {s.bic, 3 * std::log(4) - 2 * log_likelihood}}) {
    expect_close(actual, expected, 1e-14);
  }
}

TEST(Statistics, CountRowsButAverageByWeight) {
  Case c = random_case(15, 2, 1, true);
  c.objective().intercept = Intercept::none;
  const Fit fit = c.fit();
  const arma::vec residuals = c.y - with_ones(c.x) * arma::vec(fit.model.weights);
  const double rss = arma::dot(c.v, arma::square(residuals));
  const arma::vec sds = arma::sqrt(rss / 15 / c.v);
  expect_close(fit.statistics.log_likelihood,
               arma::accu(arma::log_normpdf(residuals, arma::vec(15, arma::fill::zeros), sds)),
               1e-12);
  expect_close(*fit.statistics.f_statistic,
               (arma::dot(c.v, arma::square(c.y)) - rss) / 2 / (rss / 13), 1e-12);
  expect_close(fit.statistics.mse, rss / arma::sum(c.v), 1e-12);
  expect_close(fit.statistics.adj_r2, 1 - rss / arma::dot(c.v, arma::square(c.y)) * 15 / 13, 1e-12);
}

/// The prior's precision for each weight; a flat prior is taken as a very wide one.
arma::vec precisions(Case& c, const arma::mat& z, double tau, double flat) {
  arma::vec precision(z.n_cols);
  for (arma::uword j = 0; j < z.n_cols; ++j) {
    const double s = j > 0 && c.objective().standardizes() ? weighted_sd(z.col(j), c.weights()) : 1;
    precision(j) = s * s / tau / tau;
  }
  if (c.objective().intercept == Intercept::free) precision(0) = flat;
  if (c.objective().intercept == Intercept::none) precision(0) = 1e30;
  if (!c.objective().unpenalized.empty()) precision(1) = flat;
  return precision;
}

TEST(GaussianPrior, GivesThePosteriorAndTheEvidenceOfTheTextbook) {
  constexpr double kSigma = 0.7;
  constexpr double kTau = 1.5;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const bool powers = seed % 8 >= 4;
    Case c = random_case(seed % 2 == 0 ? 12 : 4, powers ? 1 : 6, seed, seed % 3 == 0);
    c.penalty("ridge", {}).objective().prior = Prior{kSigma, kTau};
    c.objective().intercept = static_cast<Intercept>(seed / 8);
    c.objective().standardize = seed % 4 >= 2;
    if (seed % 5 == 0 && !powers) c.objective().unpenalized = {"x1"};
    if (powers) c.basis("poly", {{"degree", {5}}});
    const auto terms = [&](const arma::mat& x) {
      arma::mat z = with_ones(x);
      for (int k = 2; powers && k <= 5; ++k) z.insert_cols(k, arma::pow(x, k));
      return z;
    };
    const Fit fit = c.fit();

    const arma::mat z = terms(c.x);
    const arma::vec noise = c.weights() / kSigma / kSigma;
    const arma::vec prior = precisions(c, z, kTau, 0);
    const arma::mat precision = z.t() * arma::diagmat(noise) * z + arma::diagmat(prior);
    const arma::mat covariance = arma::inv_sympd(precision);
    const arma::vec mean = covariance * z.t() * (noise % c.y);
    for (arma::uword j = c.objective().intercept == Intercept::none ? 1 : 0; j < z.n_cols; ++j) {
      expect_close(fit.model.weights[j], mean(j), 1e-7);
      expect_close(fit.std_errors[j], std::sqrt(covariance(j, j)), 1e-7);
    }

    const arma::rowvec point = c.x.row(0) + 0.5;
    const Prediction prediction = predict_at(Predictor(fit.model, Interval()), point.memptr());
    const double variance = arma::as_scalar(terms(point) * covariance * terms(point).t());
    expect_close(
        prediction.upper - prediction.value,
        1.959963984540054 * std::sqrt(kSigma * kSigma / arma::mean(c.weights()) + variance), 1e-7);

    // p(y) = p(y | w)·p(w) / p(w | y), at the posterior mean.
    const arma::vec proper = prior(arma::find(prior > 0));
    const double twice =
        arma::sum(arma::log(noise / kTwoPi)) + arma::sum(arma::log(proper / kTwoPi)) -
        arma::dot(noise, arma::square(c.y - z * mean)) - arma::dot(prior, arma::square(mean)) -
        arma::log_det_sympd(precision / kTwoPi);
    expect_close(*fit.statistics.log_evidence, twice / 2, 1e-7);
  }
}

TEST(GaussianPrior, EstimatesMaximizeTheEvidence) {
  Case c = random_case(30, 5, 1).penalty("ridge", {});
  c.objective().prior = Prior();
  const Statistics best = c.fit().statistics;
  // At the maximum, τ² = Σ w² / the penalized terms' degrees of freedom.
  const arma::vec w(c.fit().model.weights);
  expect_close(*best.prior_scale, arma::norm(w.tail(5)) / std::sqrt(best.df - 1), 1e-11);
  for (const auto& [a, b] : {std::pair{1.01, 1.0}, {0.99, 1.0}, {1.0, 1.01}, {1.0, 0.99}}) {
    c.objective().prior = Prior{*best.noise_sd * a, *best.prior_scale * b};
    EXPECT_LT(*c.fit().statistics.log_evidence, *best.log_evidence);
  }
}

TEST(LaplacePrior, IsTheLassoAtTwiceTheVarianceOverTheScale) {
  Case c = random_case(30, 5, 1).penalty("lasso", {36});
  const std::vector<double> lasso = c.fit().model.weights;
  c.penalty("lasso", {}).objective().prior = Prior{3, 0.5};
  EXPECT_EQ(c.fit().model.weights, lasso);
}

TEST(Intervals, OfLeastSquaresFollowTheLeverage) {
  // At x = 5, h = 1/4 + 2.5²/5. With 2 degrees of freedom, t = level·√(2/(1 − level²)).
  const Fit fit = Case{arma::vec{1, 2, 3, 4}, {1, 3, 2, 4}}.fit();
  const double x = 5;
  const double t = 0.8 * std::sqrt(2 / 0.36);
  expect_close(predict_at(Predictor(fit.model, Interval{Interval::Of::confidence, 0.8}), &x).upper,
               4.5 + t * std::sqrt(0.9 * 1.5), 1e-13);
  expect_close(predict_at(Predictor(fit.model, Interval{Interval::Of::prediction, 0.8}), &x).lower,
               4.5 - t * std::sqrt(0.9 * 2.5), 1e-13);
}

}  // namespace
}  // namespace basisfit
