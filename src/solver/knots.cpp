#include "solver/knots.h"

#include <algorithm>
#include <cmath>

#include "solver/optimality.h"
#include "solver/screened_set.h"

namespace basisfit {
namespace {

/// Events closer than this, relative to λ, are one knot.
constexpr long double kKnotGap = 1e-10L;

/// A straight piece of the path, from a solution at λ downwards. At (1 − f)·λ, x is `x` +
/// f·`slope`.
class Segment {
 public:
  Segment(const UnitProblem& unit, const ActiveSet& set, const Shrinkage& shrinkage,
          bool nonnegative)
      : unit_(unit), terms_(set.terms()), negligible_(10 * set.negligible()), x_(set.values()) {
    slope_ = set.factor().inverse_times(arma::sign(x_) % shrinkage.l1.elem(arma::uvec(terms_)));
    for (arma::uword i = 0; i < x_.n_elem; ++i) {
      if (!unit.penalized(terms_[i]) && unit.any_sign(terms_[i])) continue;
      const double at_zero = x_[i] + slope_[i];
      if (x_[i] * at_zero < 0 && std::abs(at_zero) > negligible_) {
        meet({-x_[i] / slope_[i], at_zero / slope_[i]});
      }
    }
    find_entries(set, shrinkage, nonnegative);
  }

  /// The share of λ that is left where the piece ends.
  [[nodiscard]] double end() const { return end_.left; }

  [[nodiscard]] arma::vec weights_at_end() const {
    arma::vec weights(unit_.terms(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) {
      const double x = x_[i] + end_.fall * slope_[i];
      if (std::abs(x) > negligible_) weights[terms_[i]] = x * unit_.weight_unit(terms_[i]);
    }
    return weights;
  }

 private:
  /// A point of the piece, as f and 1 − f, since either may be tiny.
  struct Point {
    double fall;
    double left;
  };

  void meet(Point event) {
    if (event.left < 0.5 ? event.left > end_.left : event.fall < end_.fall) end_ = event;
  }

  // A term enters where its correlation, linear in λ, reaches ± l1.
  void find_entries(const ActiveSet& set, const Shrinkage& shrinkage, bool nonnegative) {
    arma::vec change(unit_.rows(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) unit_.add(terms_[i], slope_[i], change);
    const double noise = 10 * set.tolerance() + 1e-15 * safe_norm(slope_);
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      if (set.contains(term)) continue;
      const double now = unit_.dot(term, set.residual());
      const double at_zero = now - unit_.dot(term, change);
      const double excess = outward(unit_, nonnegative, term, at_zero);
      const double slack = shrinkage.l1[term] - (at_zero > 0 ? now : -now);
      if (excess <= noise || slack < -noise) continue;
      const double room = std::max(slack, 0.0);
      meet({room / (room + excess), excess / (room + excess)});
    }
  }

  const UnitProblem& unit_;
  Terms terms_;
  double negligible_;
  arma::vec x_;
  arma::vec slope_;
  Point end_{1, 0};
};

/// Solves just below a knot, far enough for the set of terms to change, and returns that λ. The
/// active-set method thus settles which of several tied terms enter and leave.
long double pass_knot(ScreenedSet& screened, const UnitProblem& unit, const Penalty& penalty,
                      long double knot, long double least_gap, bool& changed) {
  const auto pattern = [&] {
    arma::vec signs(unit.terms(), arma::fill::zeros);
    signs.elem(arma::uvec(screened.set().terms())) = arma::sign(screened.set().values());
    return signs;
  };
  const arma::vec before = pattern();
  long double lambda = knot;
  changed = false;
  for (long double gap = least_gap; gap < 0.5 && !changed; gap *= 10) {
    lambda = knot * (1 - gap);
    screened.solve(shrinkage_at(unit, penalty, lambda));
    changed = arma::any(pattern() != before);
  }
  return lambda;
}

arma::vec present_weights(const UnitProblem& unit, const ActiveSet& set) {
  arma::vec weights(unit.terms(), arma::fill::zeros);
  const arma::vec x = set.values();
  for (arma::uword i = 0; i < x.n_elem; ++i) {
    weights[set.terms()[i]] = x[i] * unit.weight_unit(set.terms()[i]);
  }
  return weights;
}

/// Whether a term that was not 0 has become 0, or changed its sign.
bool jumps(const arma::vec& before, const arma::vec& after) {
  return arma::any(before != 0.0 && arma::sign(before) != arma::sign(after));
}

}  // namespace

Knots lasso_knots(const Problem& problem, bool nonnegative) {
  const UnitProblem unit(problem);
  const Penalty penalty{.kind = PenaltyKind::lasso, .nonnegative = nonnegative};
  ScreenedSet screened(unit, nonnegative);
  const arma::vec correlations =
      screened.solve(shrinkage_at(unit, penalty, HUGE_VALL)).correlations;
  long double lambda = 2 * entry_lambda(unit, penalty, correlations);

  std::vector<double> lambdas;
  std::vector<arma::vec> weights;
  long double gap = kKnotGap;
  while (lambdas.empty() || lambda > 0) {
    const Segment segment(unit, screened.set(), shrinkage_at(unit, penalty, lambda), nonnegative);
    const long double knot = lambda * segment.end();
    if (knot > 0 && knot < lambda / 1000) {  // Too far off to be placed exactly.
      lambda = std::max(10 * knot, lambda * 1e-12L);
      screened.solve(shrinkage_at(unit, penalty, lambda));
      continue;
    }
    // Rounding error can make terms trade places without end, so a run of knots is passed ever
    // faster.
    gap = knot > lambda * (1 - 10 * gap) ? std::min(1.5L * gap, 0.1L) : kKnotGap;
    bool changed = true;
    lambda = knot > 0 ? pass_knot(screened, unit, penalty, knot, gap, changed) : 0;
    if (!changed) continue;
    lambdas.push_back(static_cast<double>(knot));
    weights.push_back(segment.weights_at_end());
    // Where a term replaces its near copy, the weights jump, and both ends of the jump are knots.
    if (const arma::vec after = present_weights(unit, screened.set());
        lambda > 0 && jumps(weights.back(), after)) {
      lambdas.push_back(static_cast<double>(lambda));
      weights.push_back(after);
    }
  }

  Knots knots{lambdas, {arma::mat(unit.terms(), lambdas.size()), arma::vec(lambdas.size()), {}}};
  for (arma::uword k = 0; k < lambdas.size(); ++k) {
    knots.path.weights.col(k) = weights[k];
    knots.path.df[k] = arma::accu(weights[k] != 0.0);
  }
  knots.path.optimality = optimality(unit, penalty, knots.lambdas, knots.path.weights);
  return knots;
}

}  // namespace basisfit
