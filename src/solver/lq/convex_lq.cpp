// Minimizes ‖b − A·w‖² + λ·Σ|w|^q for q > 1, or the same with (Σ|w|^q)^(1/q). The second is the
// first at another λ, here called μ, for which λ = q·μ·‖w‖^(q−1).

#include <algorithm>
#include <cmath>

#include "solver/lq/lq_solvers.h"
#include "solver/lq/power_newton.h"
#include "solver/lq/q_norm.h"
#include "solver/optimality.h"
#include "solver/ridge/echelon.h"

namespace basisfit {
namespace {

/// At the top of the power form's grid, the fit is this share of b.
constexpr long double kSmallestFit = 1e-3L;
constexpr int kMostStrides = 30;
constexpr int kMostRetries = 4;
constexpr int kMostRootSteps = 100;

class ConvexLq final : public Solver {
 public:
  ConvexLq(const Problem& problem, const Penalty& penalty, double q, bool norm_form)
      : unit_(problem),
        penalty_(penalty),
        q_(q),
        norm_form_(norm_form),
        correlations_(unit_.correlations(unit_.b())),
        vanishing_(vanishing_lambda(unit_, q)),
        echelon_(independent_rows(unit_)),
        reduced_(echelon_.problem),
        newton_(reduced_, q) {
    if (correlations_.is_zero(kRankTolerance / 100)) vanishing_ = 0;
    if (vanishing_ > 0) log_mu_ = std::log(largest_mu());
  }

  Range range(double depth) override {
    if (norm_form_ || vanishing_ == 0) return positive_range(vanishing_, depth);
    // At the bottom, even the smallest column could do the work of the best one with a penalty
    // that takes only `depth` of it.
    const long double best = unit_.b_norm() * arma::abs(correlations_).max();
    const long double column = 1 / unit_.inverse_norms().max();
    const long double smallest = 2 / q_ * depth * best * column * std::pow(best / column, 1 - q_);
    const long double largest = largest_mu();
    return positive_range(largest, std::min<long double>(depth, smallest / largest));
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    Path path = blank_path(unit_.terms(), lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      if (vanishing_ == 0 || std::isinf(lambdas[k])) continue;
      if (!norm_form_) {
        continue_to(std::log(static_cast<long double>(lambdas[k])));
      } else if (lambdas[k] < vanishing_ * (1 - 1e-14L)) {
        find_mu(lambdas[k]);
      } else {
        continue;
      }
      path.weights.col(k) = newton_.weights();
      if (with_df) path.df[k] = newton_.df(norm_form_);
    }
    path.optimality = optimality(unit_, penalty_, lambdas, path.weights);
    return path;
  }

 private:
  /// The μ at which the fit is `kSmallestFit` of b. So near 0, |wⱼ|^(q−1) = 2|aⱼᵀb|/(q·μ).
  [[nodiscard]] long double largest_mu() const {
    arma::vec x(unit_.terms());
    const auto strength = [&](arma::uword term) {
      return std::abs(correlations_[term]) * std::pow(1.0L * unit_.norms()[term], q_);
    };
    long double strongest = 0;
    for (arma::uword term = 0; term < x.n_elem; ++term)
      strongest = std::max(strongest, strength(term));
    for (arma::uword term = 0; term < x.n_elem; ++term) {
      x[term] =
          std::copysign(std::pow(strength(term) / strongest, 1 / (q_ - 1)), correlations_[term]);
    }
    const long double fit = length(unit_.times(x));
    return 2 / q_ * strongest * std::pow(unit_.b_norm(), 2 - q_) *
           std::pow(fit / kSmallestFit, q_ - 1);
  }

  /// Continuation: goes to μ in strides, so that each solution starts near the next. A stride that
  /// fails is taken again in shorter ones; if those fail too, the optimality shows it.
  void continue_to(long double log_mu) {
    const long double fall = log_mu_ - log_mu;
    const long double longest = std::max({1.5L * q_, fall / kMostStrides, -2 * fall});
    long double stride = longest;
    int retries = 0;
    do {
      const long double next = std::clamp(log_mu, log_mu_ - stride, log_mu_ + stride);
      const PowerNewton before = newton_;
      if (newton_.minimize(std::exp(next)) || next == log_mu_ || ++retries > kMostRetries) {
        log_mu_ = next;
        stride = std::min(2 * stride, longest);
      } else {
        newton_ = before;
        stride = std::abs(log_mu_ - next) / 4;
      }
    } while (log_mu_ != log_mu);
  }

  /// The secant method on ln(λ/(λ₀ − λ)) over ln μ, where λ₀ is the vanishing λ. That is nearly
  /// straight at both ends. It falls back on bisection.
  void find_mu(long double lambda) {
    const auto log_odds = [&](long double value) {
      return std::log(value / std::max(vanishing_ - value, 1e-16L * vanishing_));
    };
    long double low = -HUGE_VALL;
    long double high = HUGE_VALL;
    if (present_lambda_ == 0) present_lambda_ = norm_lambda(log_mu_);
    for (int step = 0; step < kMostRootSteps; ++step) {
      if (std::abs(present_lambda_ / lambda - 1) < 1e-12L || high - low < 1e-14L) return;
      (present_lambda_ < lambda ? low : high) = log_mu_;
      const long double from = log_mu_;
      const long double before = log_odds(present_lambda_);
      const long double leap = 1000 * q_;
      long double next = from + std::clamp((log_odds(lambda) - before) / slope_, -leap, leap);
      next = std::clamp(next, -11000.0L, 11000.0L);
      if (!(next > low && next < high)) next = (low + high) / 2;
      if (!std::isfinite(next)) return;
      present_lambda_ = norm_lambda(next);
      if (std::abs(next - from) > 1e-9L) {
        slope_ = std::max((log_odds(present_lambda_) - before) / (next - from), slope_ / 8);
      }
    }
  }

  long double norm_lambda(long double log_mu) {
    continue_to(log_mu);
    return q_ * std::exp(log_mu) * std::pow(newton_.norm(), q_ - 1);
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  long double q_;
  bool norm_form_;
  arma::vec correlations_;  ///< Aᵀb.
  long double vanishing_;
  // At small λ, Newton's method would fit the rounding error in dependent rows.
  Echelon echelon_;
  UnitProblem reduced_;
  PowerNewton newton_;
  long double log_mu_ = 0;          ///< Of the present solution.
  long double present_lambda_ = 0;  ///< Its λ in the norm form.
  long double slope_ = 1;           ///< Of the last secant.
};

}  // namespace

std::unique_ptr<Solver> make_convex_lq_solver(const Problem& problem, const Penalty& penalty,
                                              double q, bool norm_form) {
  return std::make_unique<ConvexLq>(problem, penalty, q, norm_form);
}

}  // namespace basisfit
