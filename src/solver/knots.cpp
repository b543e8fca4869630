#include "solver/knots.h"

#include <algorithm>
#include <cmath>

#include "solver/optimality.h"
#include "solver/screened_set.h"

namespace basisfit {
namespace {

/// Events closer than this, relative to λ, are one knot.
constexpr long double kKnotGap = 1e-10L;

/// A straight piece of the path, through a solution at λ. At s·λ, x is `at_zero` − s·`slope`.
class Segment {
 public:
  Segment(const UnitProblem& unit, const ActiveSet& set, const Shrinkage& shrinkage,
          bool nonnegative)
      : unit_(unit), terms_(set.terms()), negligible_(10 * set.negligible()) {
    const arma::vec x = set.values();
    slope_ = set.factor().inverse_times(arma::sign(x) % shrinkage.l1.elem(arma::uvec(terms_)));
    at_zero_ = x + slope_;
    for (arma::uword i = 0; i < x.n_elem; ++i) {
      const bool matters = unit.penalized(terms_[i]) || !unit.any_sign(terms_[i]);
      const bool leaves = matters && x[i] * at_zero_[i] < 0 && std::abs(at_zero_[i]) > negligible_;
      exits_.push_back(leaves ? at_zero_[i] / slope_[i] : -1);
      end_ = std::max(end_, exits_.back());
    }
    find_entries(set, shrinkage, nonnegative);
  }

  /// The s at which the piece ends.
  [[nodiscard]] double end() const { return end_; }

  [[nodiscard]] arma::vec weights_at_end() const {
    arma::vec weights(unit_.terms(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) {
      const double x = at_zero_[i] - end_ * slope_[i];
      if (exits_[i] >= end_ * (1 - kKnotGap) || std::abs(x) <= negligible_) continue;
      weights[terms_[i]] = x * unit_.weight_unit(terms_[i]);
    }
    return weights;
  }

 private:
  // A term enters where its correlation, c₀ + s·c₁, reaches ± s·l1.
  void find_entries(const ActiveSet& set, const Shrinkage& shrinkage, bool nonnegative) {
    arma::vec change(unit_.rows(), arma::fill::zeros);
    for (arma::uword i = 0; i < terms_.size(); ++i) unit_.add(terms_[i], slope_[i], change);
    const double noise = 10 * set.tolerance() + 1e-15 * arma::accu(arma::abs(slope_));
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      if (set.contains(term)) continue;
      const double c1 = unit_.dot(term, change);
      const double c0 = unit_.dot(term, set.residual()) - c1;
      if (outward(unit_, nonnegative, term, c0) <= noise) continue;
      const double entry = std::abs(c0) / (shrinkage.l1[term] - (c0 > 0 ? c1 : -c1));
      if (entry < 1) end_ = std::max(end_, entry);
    }
  }

  const UnitProblem& unit_;
  Terms terms_;
  double negligible_;
  arma::vec slope_;
  arma::vec at_zero_;
  std::vector<double> exits_;  ///< The s at which each term reaches 0, or −1.
  double end_ = 0;
};

/// Solves just below a knot, far enough for the set of terms to change, and returns that λ. The
/// active-set method thus settles which of several tied terms enter and leave.
long double pass_knot(ScreenedSet& screened, const UnitProblem& unit, const Penalty& penalty,
                      long double knot, bool& changed) {
  const auto pattern = [&] {
    arma::vec signs(unit.terms(), arma::fill::zeros);
    signs.elem(arma::uvec(screened.set().terms())) = arma::sign(screened.set().values());
    return signs;
  };
  const arma::vec before = pattern();
  long double lambda = knot;
  changed = false;
  for (long double gap = kKnotGap; gap < 0.5 && !changed; gap *= 10) {
    lambda = knot * (1 - gap);
    screened.solve(shrinkage_at(unit, penalty, lambda));
    changed = arma::any(pattern() != before);
  }
  return lambda;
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
  while (lambdas.empty() || lambda > 0) {
    const Segment segment(unit, screened.set(), shrinkage_at(unit, penalty, lambda), nonnegative);
    const long double knot = lambda * segment.end();
    bool changed = true;
    lambda = knot > 0 ? pass_knot(screened, unit, penalty, knot, changed) : 0;
    if (!changed) continue;
    lambdas.push_back(static_cast<double>(knot));
    weights.push_back(segment.weights_at_end());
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
