#include "solver/quantile.h"

#include <gtest/gtest.h>

#include "solver/warm_lasso.h"

namespace basisfit {
namespace {

double check_loss(const QuantileProblem& problem, const arma::vec& weights) {
  const arma::vec residuals = problem.b - problem.a * weights;
  return arma::accu(problem.v % residuals % (problem.shares - (residuals < 0)));
}

// Some optimum of the linear programme passes through as many rows as there are weights.
TEST(Quantile, IsAsGoodAsTheBestVertex) {
  constexpr arma::uword kRows = 14;
  arma::arma_rng::set_seed(1);
  for (int trial = 0; trial < 200; ++trial) {
    QuantileProblem problem{arma::randn(kRows, 3), arma::randn(kRows),
                            arma::exp(arma::randn(kRows)),
                            arma::vec(kRows).fill(0.01 + 0.98 * arma::randu()), arma::zeros(3)};
    if (trial % 2 == 0) {  // With ties.
      problem = {arma::round(problem.a), arma::round(problem.b), arma::ones(kRows),
                 arma::vec(kRows).fill(0.5), problem.ridge};
    }
    double best = HUGE_VAL;
    for (arma::uword k = 0; k < kRows * kRows * kRows; ++k) {
      const arma::uvec rows{k % kRows, k / kRows % kRows, k / kRows / kRows};
      if (rows.is_sorted("strictascend") && std::abs(arma::det(problem.a.rows(rows))) > 1e-6)
        best =
            std::min(best, check_loss(problem, arma::solve(problem.a.rows(rows), problem.b(rows))));
    }
    const QuantileSolution solution = solve_quantile(problem);
    EXPECT_NEAR(check_loss(problem, solution.weights), best, 1e-12 * (1 + best)) << trial;
    EXPECT_LT(solution.optimality, 1e-10);
  }
}

TEST(WarmLasso, MeetsTheOptimalityConditionsFromAnyStart) {
  arma::arma_rng::set_seed(2);
  const arma::mat rows = arma::randn(30, 12) + 1, hessian = rows.t() * rows;
  WarmLasso solver(hessian);
  arma::vec weights(12, arma::fill::zeros);
  for (int trial = 0; trial < 100; ++trial) {
    arma::vec l1 = 20 * arma::randu(12);
    l1[0] = 0;
    const arma::vec gradient = 20 * arma::randn(12),
                    next = solver.minimize(weights, gradient, l1).value();
    const arma::vec left = gradient - hessian * (next - std::exchange(weights, next));
    EXPECT_LT(arma::max((arma::abs(left) - l1) % (next == 0)), 1e-8);
    EXPECT_LT(arma::norm((left - l1 % arma::sign(next)) % (next != 0)), 1e-10);
  }
}

}  // namespace
}  // namespace basisfit
