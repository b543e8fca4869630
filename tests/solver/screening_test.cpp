// Rounded columns may prove that a term stays at 0, and must never do so wrongly.

#include <gmock/gmock.h>

#include "solver/active_set/screened_set.h"
#include "solver/problems.h"
#include "support/instruction_set.h"

namespace basisfit::test {
namespace {

class Screening : public testing::TestWithParam<Precision> {};

INSTANTIATE_TEST_SUITE_P(, Screening, testing::Values(Precision::coarse, Precision::fine),
                         [](const auto& test) {
                           return test.param == Precision::coarse ? "Coarse" : "Fine";
                         });

TEST_P(Screening, NeverHideACorrelationThatReachesItsBound) {
  Draws draws(9);
  // Equal elements make the errors of rounding add up.
  const arma::mat x = 1e150 * (1 + 0.01 * draws.matrix(50, 60));
  const Problem problem = reduced(x, arma::ones(50));
  const UnitProblem unit(problem);
  const arma::mat residuals = 1e-8 * (1 + 0.01 * draws.matrix(50, 11));
  const arma::mat exact = arma::normalise(x).t() * residuals;
  const double roughly = GetParam() == Precision::fine ? 1e-3 : 1e-2;
  for (const double share : {1.0, 2.0}) {
    std::vector<Shrinkage> bounds;
    for (arma::uword k = 0; k < exact.n_cols; ++k) bounds.push_back({share * exact.col(k), {}});
    const RoundedColumns::Screening found =
        RoundedColumns(unit, GetParam()).screen(residuals, bounds);
    EXPECT_THAT(found.is_near, testing::Each(share == 1 ? 1 : 0));
    EXPECT_TRUE(arma::approx_equal(found.last, exact.tail_cols(1), "reldiff", roughly));

    // The last set is the best, and so is in use again afterwards.
    for (const InstructionSet set : supported_instruction_sets()) {
      use_instruction_set(set);
      const RoundedColumns rounded(unit, GetParam());
      EXPECT_TRUE(arma::all(rounded.screen(residuals, bounds).last == found.last));
      const arma::vec some = rounded.correlations(residuals.col(0), bounds[0], {7, 59});
      EXPECT_TRUE(arma::approx_equal(some, arma::vec{exact(7, 0), exact(59, 0)}, "reldiff",
                                     share == 1 ? 1e-14 : roughly));
      if (share == 1) continue;
      EXPECT_THAT(rounded.correlations(residuals.tail_cols(1), bounds.back(), {7, 59}),
                  testing::ElementsAre(found.last[7], found.last[59]));
    }
  }
}

// A residual along a column's own rounding error is the one that the rounded column misses most.
TEST_P(Screening, AllowForTheWorstResidual) {
  Draws draws(10);
  for (const arma::uword rows : {3, 32, 333}) {
    arma::mat x = draws.matrix(rows, 400);
    x.head_cols(200) = arma::pow(x.head_cols(200), 5);  // Outliers make the steps coarse.
    const Problem problem = reduced(x, arma::ones(rows));
    const UnitProblem unit(problem);
    const RoundedColumns rounded(unit, GetParam());
    for (arma::uword term = 0; term < x.n_cols; ++term) {
      const arma::vec column = arma::normalise(x.col(term));
      const double step = arma::abs(column).max() / 127;
      const arma::vec residual = GetParam() == Precision::coarse
                                     ? arma::vec(column - step * arma::round(column / step))
                                     : arma::vec(column - arma::trunc(column * 32767) / 32767);
      Shrinkage bound{arma::vec(x.n_cols).fill(HUGE_VAL), {}};
      bound.l1[term] = std::abs(arma::dot(column, residual));
      ASSERT_TRUE(rounded.screen(residual, {bound}).is_near[term]) << rows << " " << term;
    }
  }
}

TEST_P(Screening, LeavesFewTermsToCheckEvenIfColumnsAreAlike) {
  Draws draws(11);
  for (const double common : {0.0, 100.0}) {
    arma::mat x = draws.matrix(60, 4000);
    x.each_col() += common * draws.matrix(60, 1);
    const Problem problem = reduced(x, x.col(7) - x.col(3000) + draws.matrix(60, 1));
    const UnitProblem unit(problem);
    const arma::mat columns = arma::normalise(x);
    ScreenedSet set(unit, GetParam());
    Solution found;
    double l1 = arma::abs(columns.t() * unit.b()).max();
    while (found.terms.size() < 20) found = set.solve({arma::vec(4000).fill(l1 *= 0.8), {}});

    const arma::vec residual = unit.b() - columns.cols(arma::uvec(found.terms)) * found.values;
    const arma::vec correlations = columns.t() * residual;
    EXPECT_LT(arma::abs(correlations).max(), l1 + 1e-12) << common;
    EXPECT_LT(
        arma::abs(correlations(arma::uvec(found.terms)) - l1 * arma::sign(found.values)).max(),
        1e-12);
    EXPECT_LT(found.checked.size(), 400U) << common;
  }
}

}  // namespace
}  // namespace basisfit::test
