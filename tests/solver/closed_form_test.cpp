// Problems whose solutions can be written down.

#include <gmock/gmock.h>

#include <cmath>

#include "solver/problems.h"
#include "solver/solver.h"

namespace basisfit::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

auto near(const arma::vec& expected, double tolerance = 1e-13) {
  return Pointwise(DoubleNear(tolerance), expected);
}

Problem problem_of(const arma::mat& a, const arma::vec& b) {
  Problem problem;
  problem.a = a;
  problem.b = b;
  return problem;
}

/// Aᵀb = (3, −2, 1, 0.25) and AᵀA = I, so each term has a problem of its own.
Problem orthonormal_problem() {
  const arma::mat a = Draws(1).conditioned(4, 4, 1);
  return problem_of(a, a * arma::vec{3, -2, 1, 0.25});
}

arma::vec weights_at(const Problem& problem, const StatedPenalty& penalty, double lambda) {
  return make_solver(problem, penalty)->solve({lambda}, false).weights;
}

TEST(OrthonormalColumns, RidgeShrinksInProportion) {
  EXPECT_THAT(weights_at(orthonormal_problem(), kRidge, 3), near({0.75, -0.5, 0.25, 0.0625}));
}

TEST(OrthonormalColumns, LassoTakesOffHalfOfLambda) {
  EXPECT_THAT(weights_at(orthonormal_problem(), kLasso, 1), near({2.5, -1.5, 0.5, 0}));
}

TEST(OrthonormalColumns, ElasticNetDoesBoth) {
  EXPECT_THAT(weights_at(orthonormal_problem(), elastic_net(0.25), 4),
              near({0.625, -0.375, 0.125, 0}));
}

TEST(OrthonormalColumns, NonnegativeCutsOffAtZero) {
  const Problem problem = orthonormal_problem();
  EXPECT_THAT(weights_at(problem, nonnegative({}), 0), near({3, 0, 1, 0.25}));
  EXPECT_THAT(weights_at(problem, nonnegative(kRidge), 1), near({1.5, 0, 0.5, 0.125}));
  EXPECT_THAT(weights_at(problem, nonnegative(kLasso), 1), near({2.5, 0, 0.5, 0}));
}

TEST(OrthonormalColumns, ExemptTermsKeepTheirSizeOrSign) {
  Problem problem = orthonormal_problem();
  problem.unpenalized = {0};
  problem.any_sign = {1};
  EXPECT_THAT(weights_at(problem, nonnegative(kLasso), 1), near({3, -1.5, 0.5, 0}));
  EXPECT_THAT(weights_at(problem, nonnegative(kLasso), HUGE_VAL), near({3, 0, 0, 0}));
  EXPECT_NEAR(make_solver(problem, nonnegative(kLasso))->range(0.1).largest, 4, 1e-13);
}

// 3λ/2·w·|w| + w = c.
TEST(OrthonormalColumns, CubesSolveAQuadratic) {
  const arma::vec c{3, -2, 1, 0.25};
  const arma::vec expected = arma::sign(c) % (arma::sqrt(1 + 12 * arma::abs(c)) - 1) / 6;
  EXPECT_THAT(weights_at(orthonormal_problem(), power(3), 2), near(expected, 1e-11));
}

TEST(OrthonormalColumns, TheEuclideanNormShortensTheWholeVector) {
  const arma::vec c{3, -2, 1, 0.25};  // Its norm is 3.75.
  const Problem problem = orthonormal_problem();
  EXPECT_THAT(weights_at(problem, norm_form(2), 3), near(0.6 * c, 1e-11));
  EXPECT_THAT(weights_at(problem, norm_form(2), 7.5), near(0 * c, 0));
}

// A lone term jumps from 0 to (λ/2)^(2/3) where c is 1.5 times that; w + λ/(4√w) = c beyond.
TEST(OrthonormalColumns, SquareRootsGiveTheGlobalMinimum) {
  const Problem problem = problem_of(arma::eye(4, 4), {4.25, -(2.25 + 1 / 3.0), 1.49, 0.25});
  EXPECT_THAT(weights_at(problem, power(0.5), 2), near({4, -2.25, 0, 0}, 1e-11));
}

TEST(OrthonormalColumns, KnotsAreTwiceTheCorrelations) {
  const Knots knots = knots_of(orthonormal_problem(), kLasso);
  ASSERT_THAT(knots.lambdas, near({6, 4, 2, 0.5, 0}));
  EXPECT_THAT(knots.path.df, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(arma::vec(knots.path.weights.col(2)), near({2, -1, 0, 0}));
  EXPECT_THAT(knots_of(orthonormal_problem(), nonnegative(kLasso)).lambdas, near({6, 2, 0.5, 0}));
}

TEST(Ties, TermsEnterTogetherAtOneKnot) {
  const Knots knots = knots_of(problem_of(arma::eye(3, 3), {2, -2, 1}), kLasso);
  ASSERT_THAT(knots.lambdas, near({4, 2, 0}));
  EXPECT_THAT(knots.path.df, ElementsAre(0, 2, 3));
}

TEST(Copies, TheLassoTakesTheFirstAndOtherPenaltiesShare) {
  const Problem problem = problem_of({{1, 1, 0, -1}}, {4});
  EXPECT_THAT(weights_at(problem, kLasso, 2), near({3, 0, 0, 0}));
  EXPECT_THAT(weights_at(problem, kRidge, 1), near({1, 1, 0, -1}));
  EXPECT_THAT(weights_at(problem, elastic_net(0.5), 1), near(arma::vec{1, 1, 0, -1} * 15 / 14));
  EXPECT_THAT(weights_at(problem, power(4), 0.5), near({1, 1, 0, -1}, 1e-11));
}

TEST(Copies, TheLassoPrefersTheLargerColumnAtAnyLambda) {
  const Problem problem = problem_of({{1, 2}}, {4});
  EXPECT_THAT(weights_at(problem, kLasso, 8), near({0, 1}));
  EXPECT_THAT(weights_at(problem, kLasso, 1e-300), near({0, 2}));
}

TEST(Powers, OneAndTwoAreTheLassoAndRidge) {
  Draws draws(2);
  const arma::mat a = draws.matrix(5, 8);
  const Problem problem = problem_of(a, draws.matrix(5, 1));
  const arma::vec lasso = weights_at(problem, kLasso, 0.3);
  const arma::vec ridge = weights_at(problem, kRidge, 0.3);
  EXPECT_THAT(weights_at(problem, power(1), 0.3), near(lasso, 0));
  EXPECT_THAT(weights_at(problem, norm_form(1), 0.3), near(lasso, 0));
  EXPECT_THAT(weights_at(problem, power(2), 0.3), near(ridge, 0));
  EXPECT_THAT(weights_at(problem, power(1 + 1e-4), 0.3), near(lasso, 1e-2));
  EXPECT_THAT(weights_at(problem, power(2 - 1e-7), 0.3), near(ridge, 1e-6));
  EXPECT_THAT(weights_at(problem, power(2 + 1e-7), 0.3), near(ridge, 1e-6));
}

TEST(PenaltyValue, FollowsItsDefinition) {
  Problem problem;
  const arma::vec w{3, -4, 0};
  EXPECT_EQ(StatedPenalty().made()->value(problem, w), 0);
  EXPECT_EQ(kRidge.made()->value(problem, w), 25);
  EXPECT_EQ(kLasso.made()->value(problem, w), 7);
  EXPECT_EQ(elastic_net(0.5).made()->value(problem, w), 16);
  EXPECT_DOUBLE_EQ(power(3).made()->value(problem, w), 91);
  EXPECT_DOUBLE_EQ(norm_form(2).made()->value(problem, w), 5);
  EXPECT_DOUBLE_EQ(kRidge.made()->value(problem, 1e200 * w) / 1e400L, 25);
  problem.unpenalized = {1};
  EXPECT_EQ(kLasso.made()->value(problem, w), 3);
}

}  // namespace
}  // namespace basisfit::test
