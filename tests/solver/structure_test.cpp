// Problems with more structure than a penalty on each weight: limits, blocks and priors.
#include <gmock/gmock.h>

#include "solver/penalties/list.h"
#include "solver/reml.h"

namespace basisfit {
namespace {

Problem with_unit_columns(const arma::vec& b) {
  Problem problem;
  problem.a = arma::mat(arma::eye(b.n_elem, b.n_elem));
  problem.b = b;
  return problem;
}

TEST(OrthonormalColumns, LimitsClampTheLassosWeights) {
  Problem problem = with_unit_columns({5, -4, 0.2, 3});
  problem.lower = {0, -1, 0.5, -HUGE_VAL};
  problem.upper = {2, 1, HUGE_VAL, HUGE_VAL};
  const PenaltyPtr lasso = make_penalty("lasso");
  EXPECT_LT(
      arma::norm(lasso->solver(problem)->solve({2}, false).weights - arma::vec{2, -1, 0.5, 2}),
      1e-12);
}

// A block of k terms is shortened by λ·√k/2, or to nothing.
TEST(OrthonormalColumns, TheGroupLassoShortensEachBlock) {
  Problem problem = with_unit_columns({3, 0, 4, 0, 0.5, -0.5, 7});
  problem.blocks = {{0, 4}, {4, 2}, {6, 1}};
  const PenaltyPtr groups = make_penalty("group-lasso");
  EXPECT_LT(arma::norm(groups->solver(problem)->solve({2}, false).weights -
                       arma::vec{1.8, 0, 2.4, 0, 0, 0, 6}),
            1e-9);
}

// With n rows in each level, REML's variances are those of the analysis of variance.
TEST(Reml, HasAClosedFormForBalancedLevels) {
  const arma::mat y{{1, 2, 0.5}, {4, 3, 5.5}, {-1, 0.5, 0}, {2, 2.5, 4}};
  const arma::vec means = arma::mean(y, 1);
  const double within = arma::mean(arma::var(y, 0, 1)), between = 3 * arma::var(means);
  const arma::mat rows =
      arma::join_rows(arma::ones(12), arma::repmat(arma::eye(4, 4), 3, 1), arma::vectorise(y));
  MixedProblem problem;
  problem.products = rows.t() * rows;
  problem.scales = {{1, arma::ones(4)}};
  problem.freedom = 11;
  const MixedSolution solution = solve_mixed(problem, 1e-14);
  EXPECT_NEAR(solution.squares / 11, within, 1e-5);
  EXPECT_NEAR(solution.precisions[1], 3 * within / (between - within), 1e-5);
  EXPECT_NEAR(solution.weights[2], (1 - within / between) * (means[1] - arma::mean(means)), 1e-5);
}

}  // namespace
}  // namespace basisfit
