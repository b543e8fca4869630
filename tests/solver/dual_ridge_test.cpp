// Large ridge problems are solved without singular vectors. These tests compare that with Jacobi's
// SVD, which precise_test.cpp holds to 100-digit arithmetic.

#include <gtest/gtest.h>

#include "solver/problems.h"
#include "solver/ridge/dual_ridge.h"
#include "solver/ridge/spectrum.h"

namespace basisfit::test {
namespace {

/// Products of powers of three inputs whose sizes are 1, 30 and 1000.
arma::mat raw_powers(Draws& draws, arma::uword rows) {
  arma::mat inputs = 1 + draws.matrix(rows, 3);
  inputs.each_row() %= arma::rowvec{1, 30, 1000};
  arma::mat terms(rows, 125);
  for (int j = 0; j < 125; ++j) {
    terms.col(j) = arma::pow(inputs.col(0), j % 5) % arma::pow(inputs.col(1), j / 5 % 5) %
                   arma::pow(inputs.col(2), std::floor(j / 25.0));
  }
  return terms;
}

arma::mat unlike_sizes(Draws& draws, arma::mat x, double decades) {
  x.each_row() %= arma::exp10(decades / 2 * draws.matrix(1, x.n_cols));
  return x;
}

std::vector<std::pair<std::string, arma::mat>> large_designs() {
  Draws draws(1);
  const arma::mat x = draws.matrix(160, 110);
  const arma::mat sums = x * draws.integers(110, 10, -1, 1);
  return {{"plain", x},
          {"unlike sizes", unlike_sizes(draws, x, 30)},
          {"wide", unlike_sizes(draws, draws.matrix(105, 300), 12)},
          {"dependent",
           unlike_sizes(draws, arma::join_rows(x, x.head_cols(5), sums, arma::zeros(160)), 8)},
          {"ill conditioned", unlike_sizes(draws, draws.conditioned(160, 120, 1e6), 6)},
          {"raw powers", raw_powers(draws, 200)}};
}

TEST(DualRidge, GivesTheWeightsAndDfOfTheSvd) {
  for (const auto& [name, x] : large_designs()) {
    SCOPED_TRACE(name);
    const Problem problem = reduced(x, Draws(2).matrix(x.n_rows, 1));
    const UnitProblem unit(problem);
    const Spectrum svd = decompose(problem);
    const arma::vec squares = arma::square(svd.s);
    const arma::vec lambdas =
        arma::logspace(std::log10(squares.max()) + 2, std::log10(squares.min()) - 2, 12);
    ASSERT_TRUE(DualRidge::suits(unit));
    EXPECT_TRUE(DualRidge(unit).weights(lambdas).has_value());

    const Path path = make_solver(problem, kRidge)->solve(lambdas, true);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      const arma::vec w = svd.v * (svd.s / (squares + lambdas[k]) % svd.projection);
      EXPECT_LE(arma::norm((path.weights.col(k) - w) % unit.norms()),
                1e-8 * arma::norm(w % unit.norms()));
      EXPECT_NEAR(path.df[k], arma::accu(squares / (squares + lambdas[k])), 1e-8);
      EXPECT_LE(path.optimality[k], 1e-9);
    }
  }
}

// Kahan's matrix is the classic case in which pivoting leaves the ill conditioning hidden.
TEST(DualRidge, LeavesToTheSvdWhatItCannotSolve) {
  constexpr int kSize = 100;
  const double cosine = 0.2;
  Problem problem;
  arma::mat a = arma::eye(kSize, kSize) - cosine * arma::trimatu(arma::ones(kSize, kSize), 1);
  for (int i = 0; i < kSize; ++i) {
    a.row(i) *= std::pow(1 - cosine * cosine, i / 2.0);
    a.col(i) *= std::pow(0.999, i);
  }
  problem.a = a;
  problem.b = Draws(3).matrix(kSize, 1);
  const arma::vec lambda{1e-20};
  EXPECT_FALSE(DualRidge(UnitProblem(problem)).weights(lambda).has_value());

  const arma::mat stacked = arma::join_cols(a, 1e-10 * arma::eye(kSize, kSize));
  const arma::vec w = arma::solve(stacked, arma::join_cols(problem.b, arma::zeros(kSize)));
  const Path path = make_solver(problem, kRidge)->solve(lambda, true);
  EXPECT_LE(arma::norm(path.weights - w), 1e-5 * arma::norm(w));
}

}  // namespace
}  // namespace basisfit::test
