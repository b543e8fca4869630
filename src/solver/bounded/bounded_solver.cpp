#include "solver/bounded/bounded_solver.h"

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "solver/optimality.h"
#include "solver/ridge/ridge_solver.h"

namespace basisfit {
namespace {

/// Each term's share of the objective is quadratic between its breakpoints: its limits, and 0 under
/// an L1 part. A sweep of coordinate descent moves terms off and onto those. Then Newton's method
/// reaches the minimum over the terms that lie between them, so the result is exact.
class BoundedSolver final : public Solver {
 public:
  BoundedSolver(const Problem& problem, const Penalty& penalty, ElasticMix mix)
      : unit_(problem), penalty_(penalty), mix_(mix), lower_(unit_.terms()), upper_(unit_.terms()) {
    std::ignore = problem.a.whole();
    for (arma::uword j = 0; j < unit_.terms(); ++j) {
      if (unit_.norms()[j] == 0) continue;
      lower_[j] = static_cast<double>(problem.lower[j] / unit_.weight_unit(j));
      upper_[j] = static_cast<double>(problem.upper[j] / unit_.weight_unit(j));
    }
    x_ = arma::min(arma::max(lower_, arma::zeros(unit_.terms())), upper_);
  }

  Range range(double depth) override {
    if (mix_.is_ridge()) return make_ridge_solver(unit_.original(), penalty_)->range(depth);
    minimize(shrinkage_at(unit_, mix_, HUGE_VALL));
    const arma::vec correlations = unit_.correlations(residual_);
    long double largest = 0;
    for (arma::uword j = 0; j < unit_.terms() && mix_.l1 > 0; ++j) {
      const bool can_grow =
          correlations[j] > 0 ? x_[j] >= 0 && x_[j] < upper_[j] : x_[j] <= 0 && x_[j] > lower_[j];
      if (unit_.penalized(j) && can_grow)
        largest = std::max<long double>(largest, std::abs(correlations[j]) * unit_.norms()[j] /
                                                     mix_.l1_of(unit_.original(), j));
    }
    return positive_range(2 * unit_.b_norm() * largest * (1 + 1e-14L), depth);
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    const Problem& problem = unit_.original();
    Path path = blank_path(unit_.terms(), lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      const Shrinkage shrinkage = shrinkage_at(unit_, mix_, lambdas[k]);
      minimize(shrinkage);
      path.weights.col(k) = nearest_to_zero(problem);
      for (arma::uword j = 0; j < unit_.terms(); ++j) {
        if (unit_.norms()[j] == 0) continue;
        const double weight = std::clamp(static_cast<double>(x_[j] * unit_.weight_unit(j)),
                                         problem.lower[j], problem.upper[j]);
        path.weights(j, k) = x_[j] == lower_[j] ? problem.lower[j]
                                                : (x_[j] == upper_[j] ? problem.upper[j] : weight);
        if (std::isinf(lambdas[k]) && unit_.penalized(j))
          path.weights(j, k) = std::clamp(0.0, problem.lower[j], problem.upper[j]);
      }
      if (with_df) path.df[k] = df(shrinkage);
    }
    path.optimality = optimality(unit_, penalty_, lambdas, path.weights);
    return path;
  }

 private:
  /// Keeps the Newton step finite where terms depend on each other. It then runs to a breakpoint.
  static constexpr double kLeastCurvature = 1e-24;

  void minimize(const Shrinkage& shrinkage) {
    constexpr int kMostRounds = 2000;
    double best = HUGE_VAL;
    for (int round = 0, stalls = 0; round < kMostRounds; ++round) {
      residual_ = unit_.b() - unit_.times(x_);
      const double moved =
          sweep(shrinkage) / static_cast<double>(violation_scale(arma::norm(x_, 1)));
      const double now = objective(shrinkage, x_, residual_);
      stalls = now < best ? 0 : stalls + 1;
      best = std::min(best, now);
      if (moved < 1e-14 || stalls == 3) return;
      while (!newton_step(shrinkage)) {
      }
    }
  }

  /// Returns the largest violation that it met.
  double sweep(const Shrinkage& shrinkage) {
    double largest = 0;
    for (arma::uword j = 0; j < unit_.terms(); ++j) {
      const double pull = x_[j] + unit_.dot(j, residual_), curvature = 1 + shrinkage.ridge(j);
      const double next = std::clamp(
          std::copysign(std::max(std::abs(pull) - shrinkage.l1[j], 0.0), pull) / curvature,
          lower_[j], upper_[j]);
      const double violation = std::abs(next - x_[j]) * curvature;
      if (violation < 1e-15 && x_[j] == 0) continue;  // An exact copy of an active term stays out.
      largest = std::max(largest, violation);
      if (next != x_[j]) unit_.add(j, x_[j] - next, residual_);
      x_[j] = next;
    }
    return largest;
  }

  [[nodiscard]] static double objective(const Shrinkage& shrinkage, const arma::vec& x,
                                        const arma::vec& residual) {
    const double ridge = shrinkage.l2.is_empty() ? 0 : arma::dot(shrinkage.l2, arma::square(x));
    return (arma::dot(residual, residual) + ridge) / 2 + arma::dot(shrinkage.l1, arma::abs(x));
  }

  [[nodiscard]] Terms between_breakpoints(const Shrinkage& shrinkage) const {
    Terms terms;
    for (arma::uword j = 0; j < unit_.terms(); ++j) {
      if (x_[j] > lower_[j] && x_[j] < upper_[j] && x_[j] != 0 && shrinkage.l1[j] < 1e30)
        terms.push_back(j);
    }
    return terms;
  }

  [[nodiscard]] static arma::vec curvatures(const Shrinkage& shrinkage, const arma::uvec& terms) {
    return shrinkage.l2.is_empty() ? arma::vec(terms.n_elem).fill(kLeastCurvature)
                                   : arma::vec(shrinkage.l2(terms) + kLeastCurvature);
  }

  /// Solves (AᵀA + H)·d = Aᵀr − slopes by QR: in the terms or, if H allows it, in the fewer rows.
  [[nodiscard]] arma::vec direction(const arma::mat& a, const arma::vec& h,
                                    const arma::vec& slopes) const {
    if (a.n_cols > a.n_rows && h.min() > 1e-10) {
      arma::mat r(a.n_rows, a.n_rows, arma::fill::eye);
      add_to_triangle(r, (a.each_row() / arma::sqrt(h).t()).t());
      const arma::vec plain = (a.t() * residual_ - slopes) / h;
      return plain - (a.t() * solve_upper(r, solve_upper_transposed(r, a * plain))) / h;
    }
    arma::mat r = arma::diagmat(arma::join_cols(arma::sqrt(h), arma::vec{1}));
    add_to_triangle(r, arma::join_rows(a, residual_));
    return solve_upper(r, r.col(a.n_cols).head(a.n_cols) - solve_upper_transposed(r, slopes));
  }

  /// Returns false if a breakpoint cut the step short, which leaves fewer terms between them.
  bool newton_step(const Shrinkage& shrinkage) {
    const Terms list = between_breakpoints(shrinkage);
    if (list.empty()) return true;
    const arma::uvec terms(list);
    const arma::mat a = unit_.columns(list);
    const arma::vec x = x_(terms), h = curvatures(shrinkage, terms), l1 = shrinkage.l1(terms);
    const arma::vec step = direction(a, h, l1 % arma::sign(x) + (h - kLeastCurvature) % x);
    if (!step.is_finite()) return true;
    arma::vec low = lower_(terms), high = upper_(terms), shares(x.n_elem);
    for (arma::uword k = 0; k < x.n_elem; ++k) {
      if (l1[k] > 0)
        (x[k] > 0 ? low[k] : high[k]) = x[k] > 0 ? std::max(low[k], 0.0) : std::min(high[k], 0.0);
      shares[k] = step[k] == 0 ? HUGE_VAL : ((step[k] > 0 ? high[k] : low[k]) - x[k]) / step[k];
    }
    // The whole step with every overshoot cut off, if that is better than stopping at the first.
    const auto stepped = [&](double share) {
      arma::vec next = x + share * step;
      for (arma::uword k = 0; k < x.n_elem; ++k)
        next[k] = shares[k] <= share ? (step[k] > 0 ? high[k] : low[k]) : next[k];
      arma::vec all = x_;
      all(terms) = next;
      return std::pair(std::move(all), arma::vec(residual_ - a * (next - x)));
    };
    const auto whole = stepped(1), part = stepped(std::min(1.0, shares.min()));
    std::tie(x_, residual_) = objective(shrinkage, whole.first, whole.second) <
                                      objective(shrinkage, part.first, part.second)
                                  ? whole
                                  : part;
    return shares.min() > 1;
  }

  /// The trace of the hat matrix of the terms between breakpoints.
  [[nodiscard]] double df(const Shrinkage& shrinkage) const {
    const Terms terms = between_breakpoints(shrinkage);
    if (terms.empty() || shrinkage.l2.is_empty())
      return static_cast<double>(std::min<arma::uword>(terms.size(), unit_.rows()));
    const arma::vec s = arma::svd(unit_.columns(terms).eval().each_row() /
                                  arma::sqrt(curvatures(shrinkage, terms)).t());
    return arma::accu(arma::square(s) / (1 + arma::square(s)));
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  ElasticMix mix_;
  arma::vec lower_, upper_, x_, residual_;
};

}  // namespace

std::unique_ptr<Solver> make_bounded_solver(const Problem& problem, const Penalty& penalty,
                                            ElasticMix mix) {
  return std::make_unique<BoundedSolver>(problem, penalty, mix);
}

}  // namespace basisfit
