// Minimizes ‖b − A·w‖² + λ‖w‖² for any number of λ from one SVD: w = V·diag(s / (s² + λ))·Uᵀb.

#include "solver/methods.h"
#include "solver/optimality.h"
#include "solver/svd.h"

namespace basisfit {
namespace {

/// How near the default grid comes to no degrees of freedom, and to all.
constexpr long double kSpareDf = 0.01L;

/// V holds ratios of the columns' sizes. Past this one they underflow, and the active set takes
/// over.
constexpr double kWidestSpread = 1e280;
constexpr Penalty kRidge{.kind = PenaltyKind::ridge};

class Ridge final : public Solver {
 public:
  explicit Ridge(const Problem& problem) : unit_(problem), svd_(singular_values(unit_)) {}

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
    if (unit_.spread() > kWidestSpread)
      return make_lasso(unit_.original(), kRidge)->solve(lambdas, true);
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
    path.optimality = optimality(unit_, kRidge, lambdas, path.weights);
    return path;
  }

 private:
  UnitProblem unit_;
  Svd svd_;
};

}  // namespace

std::unique_ptr<Solver> make_ridge(const Problem& problem) {
  return std::make_unique<Ridge>(problem);
}

}  // namespace basisfit
