#include "solver/ridge/ridge_solver.h"

#include "solver/active_set/elastic_solver.h"
#include "solver/optimality.h"
#include "solver/ridge/svd.h"

namespace basisfit {
namespace {

/// How near the default grid comes to no degrees of freedom, and to all.
constexpr long double kSpareDf = 0.01L;

/// V holds ratios of the columns' sizes. Past this one they underflow, and the active set takes
/// over.
constexpr double kWidestSpread = 1e280;

class RidgeSolver final : public Solver {
 public:
  RidgeSolver(const Problem& problem, const Penalty& penalty)
      : unit_(problem), penalty_(penalty), svd_(singular_values(unit_)) {}

  // df < Σs²/λ, and rank − df < λ·Σ1/s².
  Range range(double /*depth*/) override {
    long double squares = 0;
    long double inverse_squares = 0;
    for (const long double s : svd_.spectrum.s) {
      squares += s * s;
      inverse_squares += 1 / (s * s);
    }
    return positive_range(squares / kSpareDf, kSpareDf * kSpareDf / (squares * inverse_squares));
  }

  Path solve(const arma::vec& lambdas, bool /*with_df*/) override {
    if (unit_.spread() > kWidestSpread) {
      return make_elastic_solver(unit_.original(), penalty_, {.l1 = 0, .l2 = 1})
          ->solve(lambdas, true);
    }
    const Spectrum& spectrum = svd_.spectrum;
    Path path;
    path.df.zeros(lambdas.n_elem);
    arma::mat coordinates(spectrum.s.n_elem, lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      for (arma::uword i = 0; i < spectrum.s.n_elem; ++i) {
        const long double s = spectrum.s[i];
        const long double gain = s / (s * s + lambdas[k]);
        coordinates.at(i, k) = gain * spectrum.projection[i];
        path.df[k] += gain * s;
      }
    }
    path.weights = svd_.v_times(unit_.original(), coordinates);
    path.optimality = optimality(unit_, penalty_, lambdas, path.weights);
    return path;
  }

 private:
  UnitProblem unit_;
  const Penalty& penalty_;
  Svd svd_;
};

}  // namespace

std::unique_ptr<Solver> make_ridge_solver(const Problem& problem, const Penalty& penalty) {
  return std::make_unique<RidgeSolver>(problem, penalty);
}

}  // namespace basisfit
