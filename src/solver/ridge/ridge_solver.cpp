#include "solver/ridge/ridge_solver.h"

#include <optional>
#include <utility>

#include "solver/active_set/elastic_solver.h"
#include "solver/optimality.h"
#include "solver/ridge/dual_ridge.h"
#include "solver/ridge/svd.h"

namespace basisfit {
namespace {

/// How near the default grid comes to no degrees of freedom, and to all.
constexpr long double kSpareDf = 0.01L;

/// V holds ratios of the columns' sizes. Past this one they underflow, and the active set takes
/// over.
constexpr double kWidestSpread = 1e280;

/// Σ s²/(s² + λ), for each λ.
arma::vec ridge_df(const arma::vec& singular_values, const arma::vec& lambdas) {
  arma::vec df(lambdas.n_elem, arma::fill::zeros);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    for (const long double s : singular_values) df[k] += s / (s * s + lambdas[k]) * s;
  }
  return df;
}

class RidgeSolver final : public Solver {
 public:
  RidgeSolver(const Problem& problem, const Penalty& penalty) : unit_(problem), penalty_(penalty) {
    // On wide data, A·Aᵀ alone is quicker still, where it is accurate.
    if (unit_.terms() > 2 * unit_.rows()) svd_ = svd_by_eigenvalues(unit_);
    if (!svd_ && DualRidge::suits(unit_)) dual_.emplace(unit_);
  }

  // df < Σs²/λ, and rank − df < λ·Σ1/s².
  Range range(double /*depth*/) override {
    long double squares = 0;
    long double inverse_squares = 0;
    const std::optional<arma::vec> quick = dual_ ? dual_->singular_values() : std::nullopt;
    for (const long double s : quick ? *quick : svd().spectrum.s) {
      squares += s * s;
      inverse_squares += 1 / (s * s);
    }
    return positive_range(squares / kSpareDf, kSpareDf * kSpareDf / (squares * inverse_squares));
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    if (unit_.spread() > kWidestSpread) {
      return make_elastic_solver(unit_.original(), penalty_, {.l1 = 0, .l2 = 1})
          ->solve(lambdas, true);
    }
    std::optional<Path> path = dual_ ? by_dual(lambdas, with_df) : std::nullopt;
    if (!path) path = by_svd(lambdas);
    path->optimality = optimality(unit_, penalty_, lambdas, path->weights);
    return std::move(*path);
  }

 private:
  [[nodiscard]] std::optional<Path> by_dual(const arma::vec& lambdas, bool with_df) const {
    std::optional<arma::mat> weights = dual_->weights(lambdas);
    const std::optional<arma::vec> s = with_df ? dual_->singular_values() : arma::vec();
    if (!weights || !s) return {};
    return Path{std::move(*weights), ridge_df(*s, lambdas), {}};
  }

  /// w = V·diag(s / (s² + λ))·Uᵀb.
  Path by_svd(const arma::vec& lambdas) {
    const Spectrum& spectrum = svd().spectrum;
    arma::mat coordinates(spectrum.s.n_elem, lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      for (arma::uword i = 0; i < spectrum.s.n_elem; ++i) {
        const long double s = spectrum.s[i];
        coordinates.at(i, k) = s / (s * s + lambdas[k]) * spectrum.projection[i];
      }
    }
    return {svd().v_times(unit_.original(), coordinates), ridge_df(spectrum.s, lambdas), {}};
  }

  const Svd& svd() {
    if (!svd_) svd_ = singular_values(unit_);
    return *svd_;
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  std::optional<DualRidge> dual_;
  std::optional<Svd> svd_;
};

}  // namespace

std::unique_ptr<Solver> make_ridge_solver(const Problem& problem, const Penalty& penalty) {
  return std::make_unique<RidgeSolver>(problem, penalty);
}

}  // namespace basisfit
