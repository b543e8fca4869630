#include "solver/active_set/knots.h"

#include <algorithm>
#include <cmath>

#include "solver/active_set/screened_set.h"
#include "solver/optimality.h"

namespace basisfit {
namespace {

constexpr ElasticMix kLassoMix{.l1 = 1, .l2 = 0};

/// Events closer than this, relative to λ, are one knot.
constexpr long double kKnotGap = 1e-10L;
/// On nearly dependent terms a segment can stray further than this from the path.
constexpr double kMostKnotViolation = 2e-10;

/// A point below some λ, at (1 − `fall`)·λ = `left`·λ. Either share may be tiny.
struct Point {
  double fall;
  double left;
};

/// A straight piece of the path, from a solution at λ downwards. Along it, x is `x_` +
/// fall·`slope_`.
class Segment {
 public:
  Segment(const UnitProblem& unit, const ActiveSet& set, const Shrinkage& shrinkage)
      : unit_(unit), terms_(set.terms()), negligible_(10 * set.negligible()), x_(set.values()) {
    slope_ = set.factor().inverse_times(arma::sign(x_) % shrinkage.l1.elem(arma::uvec(terms_)));
    for (arma::uword i = 0; i < x_.n_elem; ++i) {
      if (may_cross(i)) continue;
      const double at_zero = x_[i] + slope_[i];
      if (x_[i] * at_zero < 0 && std::abs(at_zero) > negligible_) {
        events_.push_back({-x_[i] / slope_[i], at_zero / slope_[i]});
      }
    }
    find_entries(set, shrinkage);
    std::ranges::sort(events_, {}, [](Point point) { return point.fall / point.left; });
  }

  /// Where terms would enter or leave, from the nearest on. The last is λ = 0.
  [[nodiscard]] const std::vector<Point>& events() const { return events_; }

  [[nodiscard]] arma::vec weights_at(Point point) const {
    arma::vec weights(unit_.terms(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) {
      const double x = x_[i] + point.fall * slope_[i];
      const double size = may_cross(i) || x * x_[i] > 0 ? std::abs(x) : 0;
      if (size <= std::max(1e-12 * std::abs(x_[i]), negligible_ / 10)) continue;
      weights[terms_[i]] = x * unit_.weight_unit(terms_[i]);
    }
    return weights;
  }

 private:
  /// Whether the term at this position passes through 0 without a knot.
  [[nodiscard]] bool may_cross(arma::uword position) const {
    return !unit_.penalized(terms_[position]) && unit_.any_sign(terms_[position]);
  }

  // A term enters where its correlation, linear in λ, reaches ± l1.
  void find_entries(const ActiveSet& set, const Shrinkage& shrinkage) {
    arma::vec change(unit_.rows(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) unit_.add(terms_[i], slope_[i], change);
    const double noise = 10 * set.tolerance() + 1e-15 * length(slope_);
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      if (set.contains(term)) continue;
      const double now = unit_.dot(term, set.residual());
      const double at_zero = now - unit_.dot(term, change);
      const double excess = unit_.descent_rate(term, at_zero);
      const double slack = shrinkage.l1[term] - (at_zero > 0 ? now : -now);
      if (excess <= noise || slack < -noise) continue;
      const double room = std::max(slack, 0.0);
      events_.push_back({room / (room + excess), excess / (room + excess)});
    }
  }

  const UnitProblem& unit_;
  Terms terms_;
  double negligible_;
  arma::vec x_;
  arma::vec slope_;
  std::vector<Point> events_{{1, 0}};
};

/// Follows the path down to λ = 0, as LARS does. Segments predict the knots, and the active-set
/// method confirms each by solving just below it, which decides which of several tied terms enter
/// and leave.
class Homotopy {
 public:
  Homotopy(const UnitProblem& unit, const Penalty& penalty)
      : unit_(unit), penalty_(penalty), screened_(unit) {
    const Solution start = screened_.solve(shrinkage_at(unit, kLassoMix, HUGE_VALL));
    lambda_ = 2 * entry_lambda(unit, kLassoMix, unit.correlations(start.residual));
  }

  Knots to_zero() {
    while (follow_segment()) {
    }
    Path path = blank_path(unit_.terms(), lambdas_.size());
    for (arma::uword k = 0; k < lambdas_.size(); ++k) {
      path.weights.col(k) = weights_[k];
      path.df[k] = arma::accu(weights_[k] != 0.0);
    }
    path.optimality = optimality(unit_, penalty_, lambdas_, path.weights);
    // A missed knot would show halfway between two others.
    for (arma::uword k = 1; k < lambdas_.size(); ++k) {
      const double halfway =
          violation(lambdas_[k - 1] / 2 + lambdas_[k] / 2, (weights_[k - 1] + weights_[k]) / 2);
      path.optimality[k] = std::max(path.optimality[k], halfway);
    }
    return {lambdas_, std::move(path)};
  }

 private:
  /// Returns whether the path goes on.
  bool follow_segment() {
    const long double top = lambda_;
    const Segment segment(unit_, screened_.set(), shrinkage_at(unit_, kLassoMix, top));
    const std::vector<Point>& events = segment.events();
    for (arma::uword i = 0; top * events[i].left > 0; ++i) {
      const long double knot = top * events[i].left;
      if (knot < top / 1000) {  // Too far off to be placed exactly.
        solve_at(std::max(10 * knot, top * 1e-12L));
        return true;
      }
      // Rounding error can make terms trade places without end, so a run of knots is passed ever
      // faster.
      gap_ = events[i].fall < 10 * gap_ ? std::min(1.1L * gap_, 0.1L) : kKnotGap;
      if (!step_past(knot, top * events[i + 1].left)) continue;
      const arma::vec at_knot = segment.weights_at(events[i]);
      const arma::vec below = present_weights();
      const bool as_predicted = violation(knot, at_knot) <= kMostKnotViolation;
      if (as_predicted) record_knot(knot, at_knot);
      // Where a term replaces its near copy, the weights jump, and both ends of the jump are knots.
      const bool jumps = arma::any(at_knot != 0.0 && arma::sign(at_knot) != arma::sign(below));
      if (jumps || !as_predicted) record_knot(lambda_, below);
      return true;
    }
    arma::vec at_zero = segment.weights_at(events.back());
    if (violation(0, at_zero) > kMostKnotViolation) {
      solve_at(0);
      at_zero = present_weights();
    }
    record_knot(0, at_zero);
    return false;
  }

  [[nodiscard]] double violation(double lambda, const arma::vec& weights) const {
    return optimality(unit_, penalty_, arma::vec{lambda}, weights)[0];
  }

  /// Solves ever further below `knot`, short of `next`. Returns whether that changed any sign.
  bool step_past(long double knot, long double next) {
    const arma::vec before = present_signs();
    for (long double gap = gap_; gap == gap_ || knot * (1 - gap) > std::max(next, knot / 2);
         gap *= 10) {
      solve_at(knot * (1 - gap));
      if (arma::any(present_signs() != before)) return true;
    }
    return false;
  }

  void solve_at(long double lambda) {
    lambda_ = lambda;
    screened_.solve(shrinkage_at(unit_, kLassoMix, lambda));
  }

  /// The two ends of a jump can be the same double. The second then takes the next one below.
  void record_knot(double lambda, arma::vec at_lambda) {
    if (!lambdas_.empty() && std::isfinite(lambda)) {
      lambda = std::min(lambda, std::nextafter(lambdas_.back(), 0.0));
    }
    lambdas_.push_back(lambda);
    weights_.push_back(std::move(at_lambda));
  }

  [[nodiscard]] arma::vec present_x() const {
    arma::vec x(unit_.terms(), arma::fill::zeros);
    x.elem(arma::uvec(screened_.set().terms())) = screened_.set().values();
    return x;
  }
  [[nodiscard]] arma::vec present_signs() const { return arma::sign(present_x()); }
  [[nodiscard]] arma::vec present_weights() const {
    arma::vec x = present_x();
    for (arma::uword term = 0; term < x.n_elem; ++term) x[term] *= unit_.weight_unit(term);
    return x;
  }

  const UnitProblem& unit_;
  const Penalty& penalty_;
  ScreenedSet screened_;
  long double lambda_ = 0;  ///< Of the present solution.
  long double gap_ = kKnotGap;
  std::vector<double> lambdas_;
  std::vector<arma::vec> weights_;
};

}  // namespace

Knots lasso_knots(const Problem& problem, const Penalty& penalty) {
  if (problem.a.empty()) return {arma::zeros(1), blank_path(problem.a.n_cols, 1)};
  const UnitProblem unit(problem);
  return Homotopy(unit, penalty).to_zero();
}

}  // namespace basisfit
