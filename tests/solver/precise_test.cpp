// Small violations do not prove the weights right where terms are nearly dependent, so these tests
// compare with the normal equations solved in 100 digits.

#include <gtest/gtest.h>
#include <boost/multiprecision/cpp_bin_float.hpp>

#include <cmath>
#include <vector>

#include "solver/problems.h"
#include "solver/solver.h"

namespace basisfit::test {
namespace {

using Precise = boost::multiprecision::cpp_bin_float_100;
using Vector = std::vector<Precise>;

class NormalEquations {
 public:
  explicit NormalEquations(const Problem& problem)
      : terms_(problem.a.n_cols), products_(terms_, Vector(terms_ + 1)) {
    const arma::mat both = arma::join_rows(problem.a.whole(), problem.b);
    for (arma::uword i = 0; i < terms_; ++i) {
      for (arma::uword j = 0; j <= terms_; ++j) {
        for (arma::uword row = 0; row < both.n_rows; ++row) {
          products_[i][j] += Precise(both(row, i)) * both(row, j);
        }
      }
    }
  }

  /// Solves (AᵀA + l2·I)·w = Aᵀb − l1·signs for the terms with a sign, by Gauss–Jordan elimination.
  [[nodiscard]] Vector solve(const arma::vec& signs, double l1, double l2) const {
    const arma::uvec active = arma::find(signs);
    std::vector<Vector> rows = products_;
    for (const arma::uword i : active) {
      rows[i][i] += l2;
      rows[i].back() -= l1 * signs[i];
    }
    for (const arma::uword pivot : active) {
      for (const arma::uword i : active) {
        if (i == pivot) continue;
        const Precise factor = rows[i][pivot] / rows[pivot][pivot];
        for (arma::uword j = pivot; j <= terms_; ++j) rows[i][j] -= factor * rows[pivot][j];
      }
    }
    Vector w(terms_);
    for (const arma::uword i : active) w[i] = rows[i].back() / rows[i][i];
    return w;
  }

  /// aⱼᵀ(b − A·w).
  [[nodiscard]] double correlation(arma::uword term, const Vector& w) const {
    Precise sum = products_[term].back();
    for (arma::uword j = 0; j < terms_; ++j) sum -= products_[term][j] * w[j];
    return static_cast<double>(sum);
  }

 private:
  arma::uword terms_;
  std::vector<Vector> products_;  ///< [AᵀA, Aᵀb].
};

/// The exact solution for the solver's signs must have those signs, and let no other term enter. It
/// is then the exact solution of the problem, and the weights must be within `tolerance` of it.
void expect_exact(const Problem& problem, const StatedPenalty& penalty, const arma::vec& lambdas,
                  double tolerance) {
  const NormalEquations equations(problem);
  const arma::vec norms = arma::sqrt(arma::sum(arma::square(problem.a.whole()))).t();
  const Path path = make_solver(problem, penalty)->solve(lambdas, false);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    SCOPED_TRACE(lambdas[k]);
    const arma::vec w = path.weights.col(k);
    const double l1 = lambdas[k] * penalty.l1 / 2;
    const Vector precise = equations.solve(arma::sign(w), l1, lambdas[k] * penalty.l2);
    arma::vec exact(w.n_elem);
    for (arma::uword j = 0; j < w.n_elem; ++j) {
      exact[j] = static_cast<double>(precise[j]);
      if (w[j] == 0) {
        const double correlation = equations.correlation(j, precise);
        EXPECT_LE(penalty.nonnegative ? correlation : std::abs(correlation), l1 * (1 + tolerance))
            << j;
      } else {
        EXPECT_GT(exact[j] / w[j], 0) << j;
      }
    }
    EXPECT_LE(arma::norm((w - exact) % norms), tolerance * arma::norm(exact % norms));
  }
}

const std::vector<StatedPenalty> kQuadratic{kRidge, kLasso, elastic_net(0.5), nonnegative(kLasso)};

TEST(HundredDigits, RandomShapesScalesAndConditions) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const int rows = draws.integer(2, 14);
    const int terms = draws.integer(2, 9);
    const double condition = draws.magnitude(0, 8);
    arma::mat x = draws.conditioned(rows, terms, condition);
    const double decades = draws.uniform(0, 8);
    x.each_col([&](arma::vec& column) { column *= draws.magnitude(-decades, decades); });
    const Problem problem = reduced(x, draws.matrix(rows, 1));
    const double top = make_solver(problem, kLasso)->range(1).largest;
    for (const StatedPenalty& penalty : kQuadratic) {
      expect_exact(problem, penalty, top * arma::vec{0.3, 1e-3, 1e-7}, 1e-11 + 1e-14 * condition);
    }
  }
}

TEST(HundredDigits, RawPowers) {
  const arma::vec x = arma::linspace(2.4, 57.6, 60);
  const arma::vec y = 50 * arma::sin(x / 6) + 10 * Draws(1).matrix(x.n_elem, 1);
  for (const int degree : {8, 10}) {
    arma::mat powers = arma::cumprod(arma::repmat(x, 1, degree), 1);
    powers.each_row() -= arma::mean(powers);
    for (const StatedPenalty& penalty : kQuadratic) {
      expect_exact(reduced(powers, y), penalty, arma::logspace(14, -2, 7), 1e-8);
    }
  }
}

TEST(HundredDigits, OverlappingBells) {
  const arma::vec x = arma::linspace(0, 1, 40);
  const arma::vec y = arma::sin(7 * x) + 0.2 * Draws(1).matrix(x.n_elem, 1);
  arma::mat bells(x.n_elem, 14);
  for (arma::uword j = 0; j < bells.n_cols; ++j) {
    bells.col(j) = arma::exp(-arma::square((x - j / 13.0) / 0.3) / 2);
  }
  for (const StatedPenalty& penalty : kQuadratic) {
    expect_exact(reduced(bells, y), penalty, arma::logspace(0, -8, 5), 1e-8);
  }
}

}  // namespace
}  // namespace basisfit::test
