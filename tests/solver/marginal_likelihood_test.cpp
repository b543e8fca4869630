#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "solver/problems.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit::test {
namespace {

TEST(Spectrum, HasKnownSingularValues) {
  for (const int rows : {5, 70}) {
    for (const double condition : {10.0, 1e6}) {
      const Problem problem = reduced(Draws(1).conditioned(rows, 80, condition), arma::ones(rows));
      const Spectrum spectrum = decompose(problem);
      ASSERT_EQ(spectrum.s.n_elem, rows);
      EXPECT_LE(arma::norm(spectrum.s - arma::logspace(0, -std::log10(condition), rows)), 1e-13);
      EXPECT_LE(arma::norm(spectrum.v.t() * spectrum.v - arma::eye(rows, rows), "fro"), 1e-12);
      const arma::vec solution = spectrum.v * (spectrum.projection / spectrum.s);
      EXPECT_LE(arma::norm(problem.a.whole() * solution - problem.b), 1e-13 * condition);
    }
  }
}

TEST(Spectrum, DropsACopyButKeepsATinyColumn) {
  const arma::mat a{{3e20, 4e20, 0}, {3e20, 4e20, 0}, {0, 0, 1e-20}};
  const Spectrum spectrum = decompose(reduced(a, {1, -1, 2}));
  ASSERT_EQ(spectrum.s.n_elem, 2);
  EXPECT_NEAR(spectrum.s[0], std::sqrt(50) * 1e20, 1e7);
  EXPECT_NEAR(spectrum.s[1], 1e-20, 1e-34);
  EXPECT_NEAR(std::abs(spectrum.projection[1]), 2, 1e-14);
  EXPECT_NEAR(spectrum.remainder, std::sqrt(2), 1e-14);
}

/// y = X·w + noise, with the evidence from its definition.
struct Regression {
  arma::mat x;
  arma::vec y;

  Regression(int rows, int terms) {
    Draws draws(1);
    x = draws.matrix(rows, terms);
    y = x * draws.matrix(terms, 1);
    y += 2 * draws.matrix(rows, 1);
  }

  /// ln N(y | 0, σ²I + τ²·X·Xᵀ).
  [[nodiscard]] double log_density(double noise_sd, double prior_scale) const {
    arma::mat covariance = prior_scale * prior_scale * x * x.t();
    covariance.diag() += noise_sd * noise_sd;
    return -(y.n_elem * std::log(2 * std::numbers::pi) + arma::log_det_sympd(covariance) +
             arma::dot(y, arma::inv_sympd(covariance) * y)) /
           2;
  }

  [[nodiscard]] MarginalLikelihood evidence(std::optional<double> noise_sd = {},
                                            std::optional<double> prior_scale = {}) const {
    const Problem problem = reduced(x, y);
    const double unexplained = problem.triangular ? arma::norm(y - x * arma::solve(x, y)) : 0;
    return maximize_marginal_likelihood(decompose(problem), y.n_elem, unexplained, noise_sd,
                                        prior_scale);
  }
};

TEST(MarginalLikelihood, IsTheDensityOfTheTarget) {
  for (const Regression& data : {Regression(20, 4), Regression(6, 15)}) {
    EXPECT_NEAR(data.evidence(0.7, 1.9).log_likelihood, data.log_density(0.7, 1.9), 1e-11);
  }
}

TEST(MarginalLikelihood, IsHighestAtTheEstimates) {
  const Regression data(30, 8);
  const MarginalLikelihood both = data.evidence();
  const MarginalLikelihood noise = data.evidence({}, 3);
  const MarginalLikelihood prior = data.evidence(0.5, {});
  EXPECT_FALSE(both.at_boundary || noise.at_boundary || prior.at_boundary);
  EXPECT_NEAR(both.log_likelihood, data.log_density(both.noise_sd, both.prior_scale), 1e-11);
  for (const double factor : {0.1, 1 - 1e-5, 1 + 1e-5, 10.0}) {
    EXPECT_LT(data.log_density(factor * both.noise_sd, both.prior_scale), both.log_likelihood);
    EXPECT_LT(data.log_density(both.noise_sd, factor * both.prior_scale), both.log_likelihood);
    EXPECT_LT(data.log_density(factor * noise.noise_sd, 3), noise.log_likelihood);
    EXPECT_LT(data.log_density(0.5, factor * prior.prior_scale), prior.log_likelihood);
  }
}

// σ² is the variance outside the one direction, and σ² + s²τ² the square of b along it.
TEST(MarginalLikelihood, HasAClosedFormForOneTermInAnyUnit) {
  for (const double unit : {1.0, 1e200, 1e-200}) {
    const MarginalLikelihood evidence =
        maximize_marginal_likelihood({{2}, arma::eye(1, 1), {5 * unit}, 0}, 5, 6 * unit, {}, {});
    EXPECT_NEAR(evidence.noise_sd / unit, 3, 1e-7);
    EXPECT_NEAR(evidence.prior_scale / unit, 2, 1e-7);
  }
}

TEST(MarginalLikelihood, SaysWhenItsMaximumIsALimit) {
  const MarginalLikelihood no_signal =
      maximize_marginal_likelihood({{2}, arma::eye(1, 1), {1}, 0}, 5, 6, {}, {});
  EXPECT_TRUE(no_signal.at_boundary);
  EXPECT_NEAR(no_signal.noise_sd, std::sqrt(37.0 / 5), 1e-12);
  EXPECT_LT(no_signal.prior_scale, 1e-6);

  const MarginalLikelihood no_noise =
      maximize_marginal_likelihood({{2}, arma::eye(1, 1), {1}, 0}, 5, 0, {}, {});
  EXPECT_TRUE(no_noise.at_boundary);
  EXPECT_LT(no_noise.noise_sd, 1e-6);

  EXPECT_TRUE(maximize_marginal_likelihood({}, 5, 0, {}, {}).at_boundary);
}

}  // namespace
}  // namespace basisfit::test
