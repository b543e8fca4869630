#include "solver/active_set/elastic_solver.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "solver/active_set/residual_newton.h"
#include "solver/active_set/screened_set.h"
#include "solver/optimality.h"
#include "solver/ridge/ridge_solver.h"

namespace basisfit {
namespace {

/// λ falls by at most this factor from one solution to the next, so that each starts near its end.
constexpr long double kLongestStride = 0.25;
/// How far λ falls between two checks of the terms that are screened out.
constexpr double kScreenedReach = 0.7;
constexpr arma::uword kMostLambdasAtOnce = 128;

class ElasticSolver final : public Solver {
 public:
  ElasticSolver(const Problem& problem, const Penalty& penalty, ElasticMix mix)
      : unit_(problem),
        penalty_(penalty),
        mix_(mix),
        set_(unit_),
        may_use_newton_(mix.l2 > 0 && problem.unpenalized.empty()) {
    if (mix.l1 > 0) {
      Solution start = set_.solve(shrinkage(HUGE_VALL));
      lambda_max_ = entry_lambda(unit_, mix, set_.rough_correlations());
      set_.expect(shrinkage(lambda_max_));
      first_residual_ = std::move(start.residual);
    } else if (mix.l2 > 0) {
      for (const long double norm : unit_.norms()) lambda_max_ += norm * norm;
    }
    present_lambda_ = lambda_max_;
  }

  Range range(double depth) override {
    if (mix_.is_ridge()) return make_ridge_solver(unit_.original(), penalty_)->range(depth);
    if (mix_.l1 == 0) return positive_range(0, depth);
    return positive_range(entry_lambda(unit_, mix_, unit_.correlations(first_residual_)), depth);
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    Path path = blank_path(unit_.terms(), lambdas.n_elem);
    for (arma::uword done = 0; done < lambdas.n_elem;) {
      warm_start(lambdas[done]);
      const auto solutions = solve_some(next_shrinkages(lambdas, done), with_df && mix_.l2 > 0);
      record(solutions, lambdas, done, path);
      done += solutions.size();
    }
    return path;
  }

 private:
  [[nodiscard]] Shrinkage shrinkage(long double lambda) const {
    return shrinkage_at(unit_, mix_, lambda);
  }

  /// Whether factoring the nonzero terms costs more than a few passes over A.
  [[nodiscard]] bool has_many_active() const {
    const auto count = static_cast<double>(set_.set().terms().size());
    return count > unit_.rows() + 100 && std::pow(count, 3) > 100.0 * unit_.rows() * unit_.terms();
  }

  /// The solutions for the first few of `shrinkages`, as in `ScreenedSet::solve_some`.
  std::vector<Solution> solve_some(const std::vector<Shrinkage>& shrinkages, bool with_hat_trace) {
    if (may_use_newton_ && has_many_active()) {
      if (!newton_) newton_.emplace(unit_, set_.set().residual());
      if (auto solution = newton_->minimize(shrinkages.front(), with_hat_trace)) {
        return {std::move(*solution)};
      }
      may_use_newton_ = false;
    }
    return set_.solve_some(shrinkages, with_hat_trace);
  }

  /// Follows the path down to near λ. Besides saving time, that finds the right one of many exact
  /// fits while the penalty is still large enough to tell them apart.
  void warm_start(long double lambda) {
    // At 0 an L2 part gives no preference, and its way there would be the dearest.
    if (lambda == 0 && mix_.l2 > 0) present_lambda_ = 0;
    while (lambda < kLongestStride * present_lambda_) {
      present_lambda_ *= kLongestStride;
      const Shrinkage next = shrinkage(present_lambda_);
      if (arma::all(next.l1 < 1e-16) && arma::all(next.l2 < 1e-16)) break;
      while (solve_some({next}, false).empty()) {
      }
    }
    present_lambda_ = std::min(lambda, lambda_max_);
  }

  [[nodiscard]] std::vector<Shrinkage> next_shrinkages(const arma::vec& lambdas,
                                                       arma::uword first) const {
    std::vector<Shrinkage> shrinkages{shrinkage(lambdas[first])};
    for (arma::uword k = first + 1; k < std::min(lambdas.n_elem, first + kMostLambdasAtOnce); ++k) {
      if (lambdas[k] < kLongestStride * lambdas[k - 1]) break;
      if (set_.screens() && lambdas[k] < kScreenedReach * lambdas[first]) break;
      shrinkages.push_back(shrinkage(lambdas[k]));
    }
    return shrinkages;
  }

  [[nodiscard]] double weight(arma::uword term, double x, long double lambda) const {
    long double weight = x * unit_.weight_unit(term);
    if (mix_.l2 > 0 && unit_.penalized(term)) {
      // Past the cut-off, x is inversely proportional to l2.
      const long double inverse = unit_.inverse_norms()[term];
      weight /= std::max(1.0L, lambda * mix_.l2 * inverse * inverse / Shrinkage::kLargest);
    }
    return static_cast<double>(weight);
  }

  void record(const std::vector<Solution>& solutions, const arma::vec& lambdas, arma::uword first,
              Path& path) {
    for (arma::uword k = 0; k < solutions.size(); ++k) {
      const Solution& solution = solutions[k];
      const double lambda = lambdas[first + k];
      arma::vec weights = path.weights.unsafe_col(first + k);
      for (arma::uword i = 0; i < solution.terms.size(); ++i) {
        weights[solution.terms[i]] = weight(solution.terms[i], solution.values[i], lambda);
      }
      // The correlations are those of the solver's residual, so its distance from the true one
      // counts as a violation.
      const double drift = length(unit_.residual(weights, solution.terms) - solution.residual);
      path.df[first + k] = solution.df;
      path.optimality[first + k] = optimality(
          unit_, penalty_, {lambda, weights, solution.correlations, drift, &solution.checked});
      present_lambda_ = std::min<long double>(lambda, lambda_max_);
    }
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  ElasticMix mix_;
  ScreenedSet set_;
  bool may_use_newton_;
  std::optional<ResidualNewton> newton_;
  arma::vec first_residual_;        ///< Where every penalized weight is 0.
  long double lambda_max_ = 0;      ///< Where the path starts; an estimate if terms are screened.
  long double present_lambda_ = 0;  ///< The λ of the present solution.
};

}  // namespace

std::unique_ptr<Solver> make_elastic_solver(const Problem& problem, const Penalty& penalty,
                                            ElasticMix mix) {
  return std::make_unique<ElasticSolver>(problem, penalty, mix);
}

}  // namespace basisfit
