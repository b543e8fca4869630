// What holds for every penalty, on every family of hard problems.

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "solver/conditions.h"
#include "solver/optimality.h"
#include "solver/problems.h"
#include "solver/solver.h"
#include "support/memory.h"

namespace basisfit::test {
namespace {

constexpr double kPromisedOptimality = 1e-9;

struct NamedPenalty {
  std::string name;
  StatedPenalty penalty;
};

std::ostream& operator<<(std::ostream& out, const NamedPenalty& named) { return out << named.name; }

const std::vector<NamedPenalty> kPenalties{
    {"Ridge", kRidge},
    {"Lasso", kLasso},
    {"ElasticNet", elastic_net(0.5)},
    {"NearlyLasso", elastic_net(0.999)},
    {"NonnegativeRidge", nonnegative(kRidge)},
    {"NonnegativeLasso", nonnegative(kLasso)},
    {"NonnegativeNet", nonnegative(elastic_net(0.5))},
    {"PowerHalf", power(0.5)},
    {"PowerNearOne", power(1.1)},
    {"PowerThree", power(3)},
    {"PowerTen", power(10)},
    {"NormThreeHalves", norm_form(1.5)},
    {"NormFour", norm_form(4)},
};

/// `count` values from the top of the default grid to its bottom, within the range of doubles.
arma::vec grid(Solver& solver, arma::uword count, double depth = 1e-4) {
  const auto [largest, smallest] = solver.range(depth);
  return arma::logspace(std::log10(std::min(largest, 1e300)), std::log10(std::min(smallest, 1e300)),
                        count);
}

/// Armadillo cannot take a column of a matrix without rows.
arma::vec weights_at(const Path& path, arma::uword k) {
  return path.weights.empty() ? arma::vec() : path.weights.col(k);
}

void expect_optimal(const Problem& problem, const StatedPenalty& penalty, const arma::vec& lambdas,
                    const Path& path) {
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    EXPECT_LE(violation(problem, penalty, lambdas[k], weights_at(path, k)), kPromisedOptimality)
        << "at λ = " << lambdas[k];
    EXPECT_LE(path.optimality[k], kPromisedOptimality) << "at λ = " << lambdas[k];
  }
}

/// Calls `check` with `count` problems of each family.
template <class Check>
void for_hard_problems(const StatedPenalty& penalty, int count, const Check& check) {
  for (const Family& family : kFamilies) {
    for (int seed = 0; seed < count; ++seed) {
      SCOPED_TRACE(std::string(family.name) + ", seed " + std::to_string(seed));
      Draws draws(seed);
      Problem problem = family.make(draws);
      if (penalty.nonnegative && problem.a.n_cols > 1 && seed % 2 == 1) {
        problem.unpenalized = {0};
        problem.any_sign = {seed % 4 == 1 ? 0U : 1U};
      }
      check(problem);
    }
  }
}

class EveryPenalty : public testing::TestWithParam<NamedPenalty> {
 protected:
  const StatedPenalty& penalty = GetParam().penalty;
  const int seeds = penalty.q > 0 ? 2 : 8;
};

INSTANTIATE_TEST_SUITE_P(, EveryPenalty, testing::ValuesIn(kPenalties),
                         [](const auto& test) { return test.param.name; });

TEST_P(EveryPenalty, IsOptimalAlongTheDefaultGrid) {
  for_hard_problems(penalty, seeds, [&](const Problem& problem) {
    const auto solver = make_solver(problem, penalty);
    const arma::vec lambdas = grid(*solver, 8);
    const Path path = solver->solve(lambdas, true);
    expect_optimal(problem, penalty, lambdas, path);
    EXPECT_TRUE(arma::all(path.df >= 0)) << path.df;
  });
}

TEST_P(EveryPenalty, IsOptimalFromInfinityToAlmostZero) {
  for_hard_problems(penalty, seeds, [&](const Problem& problem) {
    const arma::vec lambdas{HUGE_VAL, 1e300, 1, 1e-12, penalty.nonnegative ? 0 : 1e-300};
    expect_optimal(problem, penalty, lambdas, make_solver(problem, penalty)->solve(lambdas, false));
  });
}

TEST_P(EveryPenalty, DoesNotDependOnEarlierCallsOrTheOrderOfColumns) {
  Draws draws(3);
  const arma::mat x = draws.matrix(30, 12);
  const arma::vec y = draws.matrix(30, 1);
  const Problem problem = reduced(x, y);
  const auto solver = make_solver(problem, penalty);
  const arma::vec lambdas = grid(*solver, 6);
  const arma::mat weights = solver->solve(lambdas, false).weights;
  const Problem mirrored = reduced(arma::fliplr(x), y);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    const arma::vec again = solver->solve({lambdas[k]}, false).weights;
    const arma::vec alone = make_solver(mirrored, penalty)->solve({lambdas[k]}, false).weights;
    EXPECT_LE(arma::norm(again - weights.col(k)), 1e-10) << k;
    EXPECT_LE(arma::norm(arma::reverse(alone) - weights.col(k)), 1e-10) << k;
  }
}

// df = Σ ∂(A·w)ᵢ/∂bᵢ, here by central differences.
TEST_P(EveryPenalty, HasTheDivergenceOfItsFitAsDf) {
  for (const int terms : {4, 9}) {
    Draws draws(4);
    const arma::mat x = draws.matrix(6, terms);
    const Problem problem = reduced(x, draws.matrix(6, 1));
    const double lambda = 0.2;
    const double step = 1e-5;
    double divergence = 0;
    for (arma::uword row = 0; row < problem.b.n_elem; ++row) {
      for (const double change : {step, -step}) {
        Problem moved = problem;
        moved.b[row] += change;
        const arma::vec w = make_solver(moved, penalty)->solve({lambda}, false).weights;
        divergence += arma::dot(problem.a.whole().row(row), w) / (2 * change);
      }
    }
    EXPECT_NEAR(make_solver(problem, penalty)->solve({lambda}, true).df[0], divergence, 1e-5);
  }
}

TEST_P(EveryPenalty, ReportsTheViolationOfWrongWeights) {
  Draws draws(5);
  const arma::mat x = draws.matrix(8, 5);
  const Problem problem = reduced(x, draws.matrix(8, 1));
  for (const arma::vec& w : {arma::vec{1, 0, 0.5, 0, 2}, arma::vec{0, 0, 0, 0, 0}}) {
    EXPECT_NEAR(
        optimality(UnitProblem(penalty.constrain(problem)), *penalty.made(), arma::vec{0.1}, w)[0],
        violation(problem, penalty, 0.1, w), 1e-10);
  }
}

TEST(Range, StartsWhereTheFirstWeightLeavesZero) {
  for (const StatedPenalty& penalty :
       {kLasso, elastic_net(0.3), nonnegative(kLasso), norm_form(1.5)}) {
    for (int seed = 0; seed < 10; ++seed) {
      Draws draws(seed);
      const arma::mat x = draws.matrix(12, 10);
      const Problem problem = reduced(x, draws.matrix(12, 1));
      const auto solver = make_solver(problem, penalty);
      const auto [largest, smallest] = solver->range(0.01);
      const Path path = solver->solve({largest, largest * (1 - 1e-8)}, false);
      EXPECT_TRUE(path.weights.col(0).is_zero());
      EXPECT_FALSE(path.weights.col(1).is_zero());
      EXPECT_DOUBLE_EQ(smallest, largest / 100);
    }
  }
}

TEST(Range, OfRidgeSpansAlmostAllDegreesOfFreedom) {
  Draws draws(6);
  const Problem problem = reduced(draws.conditioned(9, 6, 1e5), arma::ones(9));
  const auto solver = make_solver(problem, kRidge);
  const arma::vec df = solver->solve(grid(*solver, 2), true).df;
  EXPECT_NEAR(df[0], 0, 0.01);
  EXPECT_NEAR(df[1], 6, 0.01);
}

TEST(NonnegativeLeastSquares, IsOptimal) {
  const StatedPenalty penalty = nonnegative({});
  for_hard_problems(penalty, 20, [&](const Problem& problem) {
    const arma::vec zero{0};
    expect_optimal(problem, penalty, zero, make_solver(problem, penalty)->solve(zero, true));
  });
}

bool is_extreme(const Problem& problem) {
  const arma::vec sizes = arma::abs(arma::nonzeros(arma::join_rows(problem.a.whole(), problem.b)));
  return arma::any(sizes > 1e150) || arma::any(sizes < 1e-150);
}

// A missed knot would bend the path between two others.
TEST(Knots, AreOptimalAndJoinedByStraightLines) {
  for (const StatedPenalty& penalty : {kLasso, nonnegative(kLasso)}) {
    for_hard_problems(penalty, 8, [&](const Problem& problem) {
      const auto [lambdas, path] = knots_of(problem, penalty);
      if (is_extreme(problem)) return;  // Its knots may be beyond the range of doubles.
      expect_optimal(problem, penalty, lambdas, path);
      EXPECT_TRUE(lambdas.is_sorted("strictdescend"));
      EXPECT_EQ(lambdas.back(), 0);
      for (arma::uword k = 1; k < lambdas.n_elem; ++k) {
        const arma::vec middle = (path.weights.col(k - 1) + path.weights.col(k)) / 2;
        EXPECT_LE(violation(problem, penalty, (lambdas[k - 1] + lambdas[k]) / 2, middle),
                  kPromisedOptimality);
      }
    });
  }
}

// Terms that differ by little more than rounding error leave their mark on an updated factor.
TEST(NearCopies, DoNoHarmOnceTheyHaveLeft) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const arma::mat x = draws.matrix(8, 12);
    const arma::mat copies = x + draws.magnitude(-13, -10) * draws.matrix(8, 12);
    const Problem problem = reduced(arma::join_rows(x, copies), draws.matrix(8, 1));
    const auto solver = make_solver(problem, kLasso);
    const arma::vec lambdas = grid(*solver, 10);
    expect_optimal(problem, kLasso, lambdas, solver->solve(lambdas, false));
  }
}

// df = trace(Aₛ·(AₛᵀAₛ + λ(1 − α)I)⁻¹·Aₛᵀ). The memory limit has no room for a factor of all terms.
TEST(ElasticNet, TakesFarMoreTermsThanRows) {
  Draws draws(8);
  const arma::mat x = draws.matrix(10, 4000);
  const Problem problem = reduced(x, draws.matrix(10, 1));
  const double former_limit = memory_limit();
  set_memory_limit(20e6);
  for (const StatedPenalty& penalty : {elastic_net(1e-5), nonnegative(kRidge)}) {
    const arma::vec lambdas{1e3, 10, 1e-3};
    const Path path = make_solver(problem, penalty)->solve(lambdas, true);
    expect_optimal(problem, penalty, lambdas, path);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      const arma::mat active = x.cols(arma::find(path.weights.col(k)));
      const arma::vec squares = arma::eig_sym(active * active.t());
      EXPECT_GT(active.n_cols, 1500);
      EXPECT_NEAR(path.df[k], arma::accu(squares / (squares + lambdas[k] * penalty.l2)), 1e-9);
    }
  }
  set_memory_limit(former_limit);
}

// Large enough for blocked factors, screening, and many more nonzero weights than rows.
TEST(LargerProblems, AreOptimal) {
  for (const auto& [rows, terms] : {std::pair(200, 150), std::pair(70, 900)}) {
    Draws draws(7);
    const arma::mat x = arma::cumsum(draws.matrix(rows, terms), 1);
    const Problem problem = reduced(x, draws.matrix(rows, 1));
    for (const StatedPenalty& penalty : {kRidge, kLasso, elastic_net(0.5), elastic_net(1e-3),
                                         nonnegative(kRidge), power(0.5), power(1.5)}) {
      const auto solver = make_solver(problem, penalty);
      const arma::vec lambdas = grid(*solver, 10, 1e-3);
      expect_optimal(problem, penalty, lambdas, solver->solve(lambdas, true));
    }
  }
}

}  // namespace
}  // namespace basisfit::test
