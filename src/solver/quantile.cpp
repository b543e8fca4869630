#include "solver/quantile.h"

#include "linalg/triangle.h"

namespace basisfit {
namespace {

/// A point, or a direction. Each row's residual is `above` − `below`. Its dual value, the slope of
/// its loss, is `from_low` more than v·(share − 1), and `to_high` less than v·share. At the
/// optimum, above·to_high = below·from_low = 0, and Aᵀ·duals = 2·ridge·w.
struct PrimalDual {
  arma::vec w, above, below, from_low, to_high;

  [[nodiscard]] double gap() const {
    return arma::dot(above, to_high) + arma::dot(below, from_low);
  }
};

/// The longest step, up to `most`, that keeps all values positive.
double longest_step(const arma::vec& values, const arma::vec& changes, double most) {
  for (arma::uword i = 0; i < values.n_elem; ++i) {
    if (values[i] + most * changes[i] < 0) most = -values[i] / changes[i];
  }
  return most;
}

class InteriorPoint {
 public:
  /// The columns of the problem are orthonormal, and its ridge has the Hessian `curvature`.
  InteriorPoint(const QuantileProblem& problem, const arma::mat& curvature)
      : problem_(problem), curvature_(curvature) {
    at_.w = problem.a.t() * problem.b;
    const arma::vec residuals = problem.b - problem.a * at_.w;
    const double margin = arma::mean(arma::abs(residuals)) + kLeastResidual;
    at_.above = arma::clamp(residuals, 0, HUGE_VAL) + margin;
    at_.below = arma::clamp(-residuals, 0, HUGE_VAL) + margin;
    at_.to_high = problem.v % problem.shares;
    at_.from_low = problem.v - at_.to_high;
  }

  [[nodiscard]] const PrimalDual& point() const { return at_; }

  /// The residuals' size, whatever the outliers.
  [[nodiscard]] double typical_residual() const {
    const arma::vec sizes = arma::abs(at_.above - at_.below);
    return arma::mean(arma::clamp(sizes, 0, 100 * arma::median(sizes) + 1)) + kLeastResidual;
  }

  /// Returns false if rounding errors leave no step.
  bool step() {
    inverse_ = 1 / (at_.above / at_.to_high + at_.below / at_.from_low);
    const arma::mat scaled = problem_.a.each_col() % arma::sqrt(inverse_);
    factor_ = scaled.t() * scaled + curvature_;
    factor_.diag() *= 1 + 1e-14;
    if (!factor_.is_finite() || !factor_in_place(factor_)) return false;
    primal_residual_ = problem_.b - problem_.a * at_.w - at_.above + at_.below;
    dual_residual_ =
        problem_.a.t() * (problem_.v % problem_.shares - at_.to_high) - curvature_ * at_.w;

    // A first direction aims at the optimum. How far it gets tells how near the second may aim.
    const arma::vec upper = -at_.above % at_.to_high, lower = -at_.below % at_.from_low;
    const PrimalDual first = direction(upper, lower);
    const double gap = at_.gap();
    const double aim =
        std::pow(moved(first, 1).gap() / gap, 3) * gap / static_cast<double>(2 * upper.n_elem);
    PrimalDual next = moved(direction(upper + aim - first.above % first.to_high,
                                      lower + aim - first.below % first.from_low),
                            0.9995);
    if (!std::isfinite(next.gap()) || !next.w.is_finite()) return false;
    at_ = std::move(next);
    return true;
  }

 private:
  static constexpr double kLeastResidual = 1e-6;

  /// Newton's step, which is to change above·to_high by `upper` and below·from_low by `lower`.
  [[nodiscard]] PrimalDual direction(const arma::vec& upper, const arma::vec& lower) const {
    const arma::vec target = primal_residual_ - upper / at_.to_high + lower / at_.from_low;
    PrimalDual change;
    change.w = solve_upper(
        factor_,
        solve_upper_transposed(factor_, problem_.a.t() * (inverse_ % target) + dual_residual_));
    change.from_low = inverse_ % (target - problem_.a * change.w);
    change.to_high = -change.from_low;
    change.above = (upper - at_.above % change.to_high) / at_.to_high;
    change.below = (lower - at_.below % change.from_low) / at_.from_low;
    return change;
  }

  /// By that share of the way to the nearest bound. A ridge ties the primal and the dual step.
  [[nodiscard]] PrimalDual moved(const PrimalDual& change, double share) const {
    double primal = share * longest_step(at_.above, change.above,
                                         longest_step(at_.below, change.below, 1 / share));
    double dual = share * longest_step(at_.from_low, change.from_low,
                                       longest_step(at_.to_high, change.to_high, 1 / share));
    if (arma::any(problem_.ridge)) primal = dual = std::min(primal, dual);
    return {at_.w + primal * change.w, at_.above + primal * change.above,
            at_.below + primal * change.below, at_.from_low + dual * change.from_low,
            at_.to_high + dual * change.to_high};
  }

  const QuantileProblem& problem_;
  const arma::mat& curvature_;
  PrimalDual at_;
  arma::mat factor_;
  arma::vec inverse_, primal_residual_, dual_residual_;
};

long double objective_at(const QuantileProblem& problem, const arma::mat& curvature,
                         const arma::vec& w) {
  const arma::vec residuals = problem.b - problem.a * w;
  long double sum = arma::dot(w, curvature * w) / 2;
  for (arma::uword i = 0; i < residuals.n_elem; ++i)
    sum += problem.v[i] * residuals[i] * (problem.shares[i] - (residuals[i] < 0 ? 1 : 0));
  return sum;
}

/// Gives b and v a typical size of 1, and makes the columns orthonormal. Returns the matrix that
/// turns the new problem's weights into the old one's.
arma::mat normalize(QuantileProblem& problem) {
  const arma::vec sizes = arma::abs(problem.b(arma::find(problem.b)));
  const double unit = sizes.is_empty() ? 1 : arma::median(sizes),
               typical_weight = arma::median(problem.v);
  problem.b /= unit;
  problem.v /= typical_weight;
  problem.ridge *= unit / typical_weight;
  arma::mat triangle = arma::diagmat(arma::sqrt(problem.ridge) + 1e-14 * column_lengths(problem.a));
  triangle.diag().replace(0, 1);
  add_to_triangle(triangle, problem.a, false);
  const arma::mat inverse = inverse_of_upper(triangle);
  problem.a *= inverse;
  problem.ridge /= unit * unit;
  return unit * inverse;
}

}  // namespace

QuantileSolution solve_quantile(QuantileProblem problem) {
  constexpr int kMostInteriorSteps = 300;
  constexpr double kTolerance = 1e-14;
  if (problem.a.n_cols == 0) return {{}, arma::zeros<arma::uvec>(problem.b.n_elem), 0};
  const arma::mat to_given = normalize(problem);
  const arma::mat ridge_rows = to_given.each_col() % arma::sqrt(2 * problem.ridge);
  const arma::mat curvature = ridge_rows.t() * ridge_rows;
  InteriorPoint method(problem, curvature);
  const PrimalDual& point = method.point();
  // Each row counts once, as a few of them may weigh as much as millions.
  const auto relative_gap = [&] { return point.gap() / static_cast<double>(problem.b.n_elem); };
  int steps = 0;
  while ((relative_gap() > 1e-8 || relative_gap() > kTolerance * method.typical_residual()) &&
         ++steps < kMostInteriorSteps && method.step()) {
  }

  const arma::uvec on_fit = (point.above + point.below) / method.typical_residual() <
                            arma::min(point.from_low, point.to_high) / problem.v;
  const arma::mat rows = problem.a.rows(arma::find(on_fit));
  arma::vec w = point.w, correction;
  const long double objective = objective_at(problem, curvature, w);
  if (!rows.is_empty() &&
      arma::solve(correction, rows, arma::vec(problem.b(arma::find(on_fit)) - rows * w),
                  arma::solve_opts::force_approx) &&
      objective_at(problem, curvature, w + correction) <=
          objective + point.gap() + 1e-14 * objective)
    w += correction;
  return {to_given * w, on_fit,
          point.gap() / std::max(static_cast<double>(objective),
                                 1e-3 * static_cast<double>(problem.b.n_elem))};
}

}  // namespace basisfit
