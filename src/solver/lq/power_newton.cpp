#include "solver/lq/power_newton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/lq/q_norm.h"
#include "solver/optimality.h"

namespace basisfit {
namespace {

constexpr long double kLogKappaLimit = 345;  // 1e±150
/// Once no term's penalty has a steeper slope than this, a smaller λ would change nothing.
constexpr double kNegligibleSlope = 1e-45;
constexpr double kConverged = 2e-10;
constexpr int kMostSteps = 200;

double signed_power(double base, double exponent) {
  if (exponent == 2) return base * std::abs(base);  // For q = 1.5 and 3, the usual choices.
  return std::copysign(std::pow(std::abs(base), exponent), base);
}

double largest(const arma::vec& v) { return arma::abs(v).max(); }

}  // namespace

PowerNewton::PowerNewton(const UnitProblem& unit, double q)
    : unit_(&unit),
      q_(q),
      dual_(q < 2),
      exponent_(dual_ ? 1 / (q - 1) : q - 1),
      kappa_(unit.terms(), arma::fill::ones),
      excess_(unit.terms(), arma::fill::zeros),
      free_(unit.terms(), arma::fill::zeros),
      predicted_(unit.terms(), arma::fill::zeros),
      residual_(unit.rows(), arma::fill::zeros) {
  for (const long double norm : unit.norms()) log_norms_->push_back(std::log(norm));
}

// κⱼ = λq/2 · (wⱼ/xⱼ)^q / ‖b‖².
void PowerNewton::set_lambda(long double lambda) {
  const arma::vec before = kappa_;
  const long double common = std::log(lambda * q_ / 2) + (q_ - 2) * std::log(unit_->b_norm());
  for (arma::uword term = 0; term < unit_->terms(); ++term) {
    const long double log_kappa = common - q_ * (*log_norms_)[term];
    kappa_[term] =
        std::exp(static_cast<double>(std::clamp(log_kappa, -kLogKappaLimit, kLogKappaLimit)));
    excess_[term] = std::max(0.0L, log_kappa - kLogKappaLimit);
  }
  if (dual_) {
    // Scaling r and p together keeps Aᵀr = p, and keeps x from growing by a high power.
    const double shrink = std::min(1.0, arma::min(kappa_ / before));
    free_ *= shrink;
    residual_ *= shrink;
  } else if (!arma::any(free_)) {
    // At x = 0 the penalty has no curvature, so start each term at about its size.
    const arma::vec at_zero = unit_->correlations(unit_->b());
    for (arma::uword term = 0; term < unit_->terms(); ++term) {
      const double limit = 1 / std::sqrt(unit_->terms());
      free_[term] = std::clamp(to_free(term, at_zero[term]), -limit, limit);
    }
  }
}

double PowerNewton::to_tied(arma::uword term, double free) const {
  return dual_ ? signed_power(free / kappa_[term], exponent_)
               : kappa_[term] * signed_power(free, exponent_);
}

double PowerNewton::to_free(arma::uword term, double tied) const {
  return dual_ ? kappa_[term] * signed_power(tied, 1 / exponent_)
               : signed_power(tied / kappa_[term], 1 / exponent_);
}

arma::vec PowerNewton::to_tied(const arma::vec& free) const {
  arma::vec result(free.n_elem, arma::fill::none);
  for (arma::uword term = 0; term < free.n_elem; ++term) result[term] = to_tied(term, free[term]);
  return result;
}

// √(dx/dp), along the chord to where the tied variable equals `predicted`. Far from the solution a
// high power's tangent is a poor guide; near it the two agree.
arma::vec PowerNewton::scales(const arma::vec& now, const arma::vec& predicted) const {
  arma::vec slopes(now.n_elem, arma::fill::none);
  for (arma::uword term = 0; term < now.n_elem; ++term) {
    const double change = predicted[term] - now[term];
    if (std::abs(change) > 1e-6 * exponent_ * std::abs(now[term])) {
      slopes[term] = std::abs(change / (to_free(term, predicted[term]) - free_[term]));
    } else if (free_[term] != 0) {
      slopes[term] = exponent_ * now[term] / free_[term];
    } else {
      slopes[term] = dual_ ? 0 : kappa_[term];
    }
  }
  return arma::pow(arma::clamp(slopes, 1e-190, 1e190), dual_ ? 0.5 : -0.5);
}

// With p linear in x, the conditions are those of a ridge fit. It is posed for the changes of x and
// r, so that its error shrinks with them.
PowerNewton::Step PowerNewton::newton_step(const arma::vec& now) const {
  const arma::vec& x = dual_ ? now : free_;
  const arma::vec& p = dual_ ? free_ : now;
  const arma::vec scale = scales(now, predicted_);
  // A p far below the rounding error of Aᵀr is known only by following its changes.
  arma::vec gap = unit_->correlations(residual_) - correlations();
  gap.clean(1e-14 * length(residual_));
  gap += correlations() - p;
  const arma::vec unexplained = unit_->b() - residual_ - unit_->times(x);
  const auto fit = WeightedRidge(*unit_, scale).fit(unexplained, scale % gap);

  // Of Δp = gap + AᵀΔr = Δx/scale², use the side that is not a small difference.
  arma::vec dp = gap + unit_->correlations(fit.residual);
  for (arma::uword term = 0; term < dp.n_elem; ++term) {
    if (scale[term] > 1) dp[term] = fit.u[term] / scale[term];
  }
  const arma::vec dx = dp % arma::square(scale);
  const double moved = length(dual_ ? fit.residual : arma::vec(unexplained - fit.residual));
  const double size = std::max(largest(dx) / largest(x + dx), largest(dp) / largest(p + dp));
  return {dual_ ? dp : dx, now + (dual_ ? dx : dp), fit.residual, moved * moved, size};
}

// Returns a share of the step that is near the best. The objective's derivative along the step is
// free of the cancellation that hides small changes of its value.
double PowerNewton::line_search(const Step& step) const {
  const auto derivative = [&](double share) {
    return arma::dot(step.free, to_tied(free_ + share * step.free) - step.predicted) -
           (1 - share) * step.misfit;
  };
  const double tolerance = -0.25 * derivative(0);
  if (!(tolerance > 0) || derivative(1) <= tolerance) return 1;
  double high = 1;
  double low = 0.5;
  while (low > 0 && !(derivative(low) <= 0)) high = std::exchange(low, low * low);
  low = std::max(low, 1e-300);
  for (int round = 0; round < 60; ++round) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    const double value = derivative(middle);
    if (std::abs(value) <= tolerance) return middle;
    (value < 0 ? low : high) = middle;
  }
  return low;
}

double PowerNewton::violation(const arma::vec& now) const {
  const arma::vec& x = dual_ ? now : free_;
  const arma::vec gap = unit_->correlations(unit_->b() - unit_->times(x)) - (dual_ ? free_ : now);
  return gap.is_finite() ? largest(gap) / violation_scale(arma::norm(x, 1)) : HUGE_VAL;
}

// The conditions in r alone are r + A·x(Aᵀr) = b, and their derivative is the matrix of Newton's
// step.
// Anderson's method makes up for the factor's age: it mixes the steps so far into the shortest.
bool PowerNewton::follow_path(arma::vec residual) {
  constexpr arma::uword kMostCorrections = 24, kWorthANewFactor = 10;
  arma::vec p(unit_->terms()), x(unit_->terms());
  arma::mat changes(unit_->rows(), 0), results = changes;
  while (changes.n_cols < kMostCorrections) {
    arma::vec gap = unit_->b() - residual;
    for (arma::uword term = 0; term < x.n_elem; ++term) {
      p[term] = unit_->dot(term, residual);
      x[term] = to_tied(term, p[term]);
      unit_->add(term, -x[term], gap);
    }
    if (!gap.is_finite()) return false;
    if (!kept_ridge_) {
      const arma::vec slopes = exponent_ * x / (p + (p == 0));
      kept_ridge_ =
          std::make_shared<WeightedRidge>(*unit_, arma::sqrt(arma::clamp(slopes, 1e-190, 1e190)));
    }
    const std::optional<arma::vec> change = kept_ridge_->quick_residual(gap);
    if (!change) return false;
    if (length(gap) < kConverged / 2 && length(*change) < 1e-9 * length(residual)) {
      std::tie(free_, predicted_, residual_) = std::tie(p, x, residual);
      if (changes.n_cols >= kWorthANewFactor) kept_ridge_.reset();
      return true;
    }
    residual += *change;
    const arma::vec result = residual;
    const arma::mat differences = changes.each_col() - *change;
    const arma::rowvec sizes = column_lengths(differences).t();
    if (arma::vec mix;
        !changes.is_empty() && arma::solve(mix, differences.each_row() / sizes, *change))
      residual -= (results.each_col() - result) * (mix / sizes.t());
    changes = arma::join_rows(changes, *change);
    results = arma::join_rows(results, result);
  }
  return false;
}

bool PowerNewton::minimize(long double lambda) {
  if (lambda < lambda_ && largest(correlations()) < kNegligibleSlope) return true;
  lambda_ = lambda;
  set_lambda(lambda);
  if (!dual_ || unit_->terms() <= unit_->rows()) return iterate();
  const auto place = static_cast<double>(std::log(lambda));
  const std::optional<arma::vec> guess = trail_.extrapolated(place);
  if (!guess || !follow_path(*guess)) {
    kept_ridge_.reset();

    if (!iterate()) return false;
  }
  trail_.add(place, residual_);
  return true;
}

bool PowerNewton::iterate() {
  arma::vec now = to_tied(free_);
  // Where the penalty is faint, rounding error can throw a step far off.
  PowerNewton best = *this;
  double least_violation = violation(now);
  double smallest = HUGE_VAL;
  int stalls = 0;
  for (int count = 0; count < kMostSteps && stalls < 4; ++count) {
    const Step step = newton_step(now);
    if (!step.free.is_finite() || !step.predicted.is_finite()) break;
    const double share = line_search(step);
    free_ += share * step.free;
    residual_ += (dual_ ? share : 1) * step.residual;
    predicted_ = step.predicted;
    now = to_tied(free_);
    const double present = violation(now);
    if (present <= std::max(least_violation, kConverged)) {
      best = *this;
      least_violation = present;
    }
    if (largest(now - predicted_) > 1e-13 * std::max(1.0, dual_ ? largest(now) : 0)) continue;
    if (!(step.size > 1e-7) && present <= kConverged) break;
    // On nearly dependent terms, rounding error keeps the steps from shrinking that far.
    stalls = step.size < smallest / 2 || step.size > 1e-2 ? 0 : stalls + 1;
    smallest = std::min(smallest, step.size);
  }
  *this = best;
  return least_violation <= kConverged;
}

long double PowerNewton::weight(arma::uword term) const {
  if (!dual_ && excess_[term] == 0) return free_[term] * unit_->weight_unit(term);
  const long double ratio = std::abs(correlations()[term]) *
                            (excess_[term] > 0 ? std::exp(-1.0L * excess_[term]) : 1) /
                            kappa_[term];
  return std::copysign(wide_power(ratio, 1 / (q_ - 1.0L)), correlations()[term]) *
         unit_->weight_unit(term);
}

arma::vec PowerNewton::weights() const {
  arma::vec result(unit_->terms(), arma::fill::none);
  // Adding 0 turns −0 into 0.
  for (arma::uword term = 0; term < result.n_elem; ++term)
    result[term] = static_cast<double>(weight(term)) + 0.0;
  return result;
}

long double PowerNewton::norm() const {
  std::vector<long double> all(unit_->terms());
  for (arma::uword term = 0; term < all.size(); ++term) all[term] = weight(term);
  return q_norm(all.size(), q_, [&](arma::uword term) { return all[term]; });
}

// The norm has no curvature along x. In the ridge's coordinates that takes n·nᵀ from I, where n is
// the direction of x, and the Sherman–Morrison formula gives what the trace gains.
double PowerNewton::df(bool norm_form) const {
  const arma::vec now = to_tied(free_);
  const arma::vec scale = scales(now, now);
  const WeightedRidge ridge(*unit_, scale);
  if (!norm_form) return ridge.df();
  const arma::vec direction = arma::normalise((dual_ ? now : free_) / scale);
  const auto fit = ridge.fit(unit_->times(scale % direction), arma::zeros(unit_->terms()));
  const double kept = arma::dot(direction, fit.u);
  const double gain = kept > 0 ? arma::dot(fit.residual, fit.residual) / kept : 1;
  // Where the penalty is faint the residual is rounding error, but no df is left to gain.
  return std::min<double>(ridge.df() + gain, unit_->rows());
}

}  // namespace basisfit
