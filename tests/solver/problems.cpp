#include "solver/problems.h"

namespace basisfit::test {
namespace {

arma::mat orthonormal(const arma::mat& x) {
  arma::mat q;
  arma::mat r;
  arma::qr_econ(q, r, x);
  return q;
}

arma::mat any_shape(Draws& draws) {
  const int rows = draws.integer(1, 20);
  return draws.matrix(rows, draws.integer(1, 16));
}

Problem with_noise_target(Draws& draws, const arma::mat& x) {
  return reduced(x, draws.matrix(x.n_rows, 1));
}

/// A noisy curve over x from 2 to 58, with or without an intercept taken out.
template <class Term>
Problem curve(Draws& draws, int terms, const Term& term) {
  const arma::vec x = 30 + 28 * draws.matrix(draws.integer(6, 80), 1);
  arma::vec y = 50 * arma::sin(x / 6) + draws.magnitude(-3, 1) * draws.matrix(x.n_elem, 1);
  arma::mat design(x.n_elem, terms);
  for (int j = 0; j < terms; ++j) design.col(j) = term(x, j);
  if (draws.integer(0, 3) > 0) {
    design.each_row() -= arma::mean(design);
    y -= arma::mean(y);
  }
  if (draws.integer(0, 1) > 0) design = arma::normalise(design);
  return reduced(design, y);
}

Problem plain(Draws& draws) { return with_noise_target(draws, any_shape(draws)); }

Problem ties(Draws& draws) {
  const int rows = draws.integer(1, 8);
  const int terms = draws.integer(rows, 14);
  const arma::mat x = draws.integers(rows, terms, -draws.integer(0, 1), 1);
  return reduced(x, draws.integers(rows, 1, -2, 2));
}

Problem copies(Draws& draws) {
  arma::mat x = any_shape(draws);
  for (int count = draws.integer(1, 6); count > 0; --count) {
    const double factor = std::array{1.0, 1.0, -1.0, 0.0, 2.0, 0.1}[draws.integer(0, 5)];
    const arma::vec copy = factor * x.col(draws.integer(0, x.n_cols - 1));
    x.insert_cols(draws.integer(0, x.n_cols), copy);
  }
  return with_noise_target(draws, x);
}

Problem dependent(Draws& draws) {
  const arma::mat x = any_shape(draws);
  const arma::mat sums = x * draws.integers(x.n_cols, draws.integer(1, 8), -1, 1);
  return with_noise_target(draws, arma::join_rows(x, sums / draws.integer(1, 2)));
}

Problem nearly_equal(Draws& draws) {
  const arma::mat x = any_shape(draws);
  const double gap = draws.magnitude(-16, -4);
  return with_noise_target(draws, arma::join_rows(x, x + gap * draws.matrix(x.n_rows, x.n_cols)));
}

Problem nothing_to_fit(Draws& draws) {
  const int rows = draws.integer(0, 3);
  Problem problem;
  problem.a = draws.matrix(rows, draws.integer(rows, 4));
  problem.b = draws.matrix(rows, 1);
  if (draws.integer(0, 1) > 0) {
    problem.a = arma::mat(problem.a.n_rows, problem.a.n_cols, arma::fill::zeros);
  } else {
    problem.b.zeros();
  }
  return problem;
}

Problem exact_fit(Draws& draws) {
  const arma::mat x = any_shape(draws);
  return reduced(x, x * draws.integers(x.n_cols, 1, -1, 1));
}

Problem indicators(Draws& draws) {
  const int rows = draws.integer(4, 30);
  const int levels = draws.integer(2, 6);
  arma::mat x(rows, 2 * levels, arma::fill::zeros);
  for (int row = 0; row < rows; ++row) {
    x(row, row % levels) = 1;
    x(row, levels + draws.integer(0, levels - 1)) = 1;
  }
  x.each_row() -= arma::mean(x);
  const arma::vec y = draws.integers(rows, 1, 0, 2);
  return reduced(x, y - arma::mean(y));
}

Problem wide(Draws& draws) {
  const int rows = draws.integer(2, 10);
  arma::mat x = draws.matrix(rows, draws.integer(500, 600));
  if (draws.integer(0, 2) == 0) x = arma::round(x);
  if (draws.integer(0, 1) == 0) x.each_row() -= arma::mean(x);
  return with_noise_target(draws, x);
}

Problem raw_powers(Draws& draws) {
  return curve(draws, draws.integer(8, 10),
               [](const arma::vec& x, int j) -> arma::vec { return arma::pow(x, j + 1); });
}

Problem bells(Draws& draws) {
  const int count = draws.integer(5, 30);
  const double spacing = 56.0 / (count - 1);
  const double width = spacing * draws.uniform(1, 5);
  return curve(draws, count, [&](const arma::vec& x, int j) -> arma::vec {
    return arma::exp(-arma::square((x - 2 - j * spacing) / width) / 2);
  });
}

Problem ill_conditioned(Draws& draws) {
  const int rows = draws.integer(2, 20);
  const int terms = draws.integer(2, 16);
  return with_noise_target(draws, draws.conditioned(rows, terms, draws.magnitude(2, 16)));
}

template <class Draw>
void scale_columns(Problem& problem, const Draw& next_factor) {
  arma::mat a = problem.a.copy();
  a.each_col([&](arma::vec& column) { column *= next_factor(); });
  problem.a = a;
}

Problem mixed_units(Draws& draws) {
  Problem problem = draws.integer(0, 2) > 0 ? plain(draws) : copies(draws);
  const double decades = draws.uniform(2, 15);
  scale_columns(problem, [&] { return draws.magnitude(-decades, decades); });
  return problem;
}

// The weights must be doubles too, so b is within 1e±250 of every column.
Problem extreme(Draws& draws) {
  Problem problem = plain(draws);
  const int sign = draws.integer(0, 1) > 0 ? 1 : -1;
  const int kind = draws.integer(0, 3);
  if (kind < 2) scale_columns(problem, [&] { return std::pow(1e200, sign); });
  if (kind == 1 || kind == 2) problem.b *= std::pow(1e200, sign);
  if (kind == 3) {
    scale_columns(problem, [&] { return std::pow(1e200, draws.integer(-1, 1)); });
  }
  return problem;
}

}  // namespace

arma::mat Draws::matrix(arma::uword rows, arma::uword columns) {
  arma::mat result(rows, columns);
  for (double& element : result) element = uniform(-1, 1);
  return result;
}

arma::mat Draws::integers(arma::uword rows, arma::uword columns, int low, int high) {
  arma::mat result(rows, columns);
  for (double& element : result) element = integer(low, high);
  return result;
}

arma::mat Draws::conditioned(arma::uword rows, arma::uword columns, double condition) {
  const arma::uword rank = std::min(rows, columns);
  const arma::mat left = orthonormal(matrix(rows, rank));
  const arma::mat right = orthonormal(matrix(columns, rank));
  return left * arma::diagmat(arma::logspace(-std::log10(condition), 0, rank)) * right.t();
}

Problem reduced(const arma::mat& x, const arma::vec& y) {
  Problem problem;
  problem.triangular = x.n_rows > x.n_cols;
  if (problem.triangular) {
    arma::mat q;
    arma::mat r;
    arma::qr_econ(q, r, x);
    problem.a = r;
    problem.b = q.t() * y;
  } else {
    problem.a = x;
    problem.b = y;
  }
  return problem;
}

const std::array<Family, 14> kFamilies{{
    {"plain", plain},
    {"ties", ties},
    {"copies", copies},
    {"dependent", dependent},
    {"nearly_equal", nearly_equal},
    {"nothing_to_fit", nothing_to_fit},
    {"exact_fit", exact_fit},
    {"indicators", indicators},
    {"wide", wide},
    {"raw_powers", raw_powers},
    {"bells", bells},
    {"ill_conditioned", ill_conditioned},
    {"mixed_units", mixed_units},
    {"extreme", extreme},
}};

std::unique_ptr<Solver> make_solver(const Problem& problem, const StatedPenalty& penalty) {
  struct Owner final : Solver {
    Problem problem;
    PenaltyPtr penalty;
    std::unique_ptr<Solver> solver;

    Range range(double depth) override { return solver->range(depth); }
    Path solve(const arma::vec& lambdas, bool with_df) override {
      return solver->solve(lambdas, with_df);
    }
  };
  auto owner = std::make_unique<Owner>();
  owner->problem = penalty.constrain(problem);
  owner->penalty = penalty.made();
  owner->solver = owner->penalty->solver(owner->problem);
  return owner;
}

Knots knots_of(const Problem& problem, const StatedPenalty& penalty) {
  const PenaltyPtr made = penalty.made();
  return made->knot_finder()(penalty.constrain(problem), *made);
}

}  // namespace basisfit::test
