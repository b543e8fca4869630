#include "solver/active_set/screened_set.h"

#include <algorithm>
#include <cmath>

namespace basisfit {
namespace {

/// Coarse columns take half the memory, which pays once fine ones would not stay in the cache.
Precision precision_for(const UnitProblem& unit) {
  constexpr arma::uword kMostNumbersRoundedFinely = 1 << 22;
  return unit.rows() * unit.terms() > kMostNumbersRoundedFinely ? Precision::coarse
                                                                : Precision::fine;
}

/// True if the rounding error alone keeps many terms from being cleared. That happens where the
/// columns are much alike, so that the rounding hides their differences.
bool leaves_many_in_doubt(const RoundedColumns::Screening& found, const Shrinkage& last) {
  constexpr arma::uword kTermsPerDoubt = 16;
  arma::uword doubts = 0;
  for (arma::uword term = 0; term < found.last.n_elem; ++term)
    doubts += found.is_near[term] != 0 && std::abs(found.last[term]) < last.l1[term] ? 1 : 0;
  return doubts * kTermsPerDoubt > found.last.n_elem;
}

}  // namespace

ScreenedSet::ScreenedSet(const UnitProblem& unit, std::optional<Precision> precision)
    : unit_(unit),
      shortlist_(unit.terms() > 3 * unit.rows() + 500 ? unit.rows() / 2 + 50 : unit.terms()),
      rounded_(screens()
                   ? std::make_unique<RoundedColumns>(unit, precision.value_or(precision_for(unit)))
                   : nullptr),
      set_(unit, rounded_.get()),
      candidates_(all_terms(screens() ? 0 : unit.terms())) {
  if (!screens()) std::ignore = unit.original().a.whole();  // All columns are worked on.
}

std::vector<Solution> ScreenedSet::solve_some(const std::vector<Shrinkage>& shrinkages,
                                              bool with_hat_trace) {
  for (const arma::uword term : set_.terms()) candidates_.push_back(term);
  std::ranges::sort(candidates_);
  candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());

  std::vector<Solution> solutions;
  std::vector<double> tolerances;
  arma::mat residuals(unit_.rows(), shrinkages.size(), arma::fill::none);
  for (const Shrinkage& shrinkage : shrinkages) {
    set_.minimize(shrinkage, candidates_);
    residuals.col(solutions.size()) = set_.residual();
    const double df = with_hat_trace ? set_.factor().hat_trace() : set_.terms().size();
    solutions.push_back({set_.terms(), set_.values(), set_.residual(), {}, df});
    tolerances.push_back(set_.tolerance());
  }
  add_correlations(solutions, residuals, shrinkages);

  const auto violation = [&](arma::uword term, double correlation, arma::uword k) {
    return unit_.descent_rate(term, correlation) - shrinkages[k].l1[term];
  };
  const Terms& checked = solutions.front().checked;
  const auto needs_other_term = [&](arma::uword k) {
    for (arma::uword i = 0; i < checked.size(); ++i) {
      if (!(violation(checked[i], solutions[k].correlations[i], k) <= tolerances[k]) &&
          !std::ranges::binary_search(candidates_, checked[i]))
        return true;
    }
    return false;
  };
  arma::uword valid = 0;
  while (valid < solutions.size() && !needs_other_term(valid)) ++valid;
  if (screens()) {
    const arma::uword end = solutions.size();
    std::vector<double> scores = rough_violations(shrinkages.back());
    for (arma::uword i = 0; i < checked.size(); ++i) {
      double& score = scores[checked[i]] = -HUGE_VAL;
      for (arma::uword k = std::min(valid, end - 1); k < end; ++k)
        score = std::max(score, violation(checked[i], solutions[k].correlations[i], k));
    }
    for (const arma::uword term : valid == 0 ? candidates_ : set_.terms()) scores[term] = -HUGE_VAL;
    choose_candidates(scores, valid == 0);
  }
  solutions.resize(valid);
  return solutions;
}

void ScreenedSet::add_correlations(std::vector<Solution>& solutions, const arma::mat& residuals,
                                   const std::vector<Shrinkage>& shrinkages) {
  if (!rounded_) {
    const arma::mat all = unit_.correlations(residuals);
    for (arma::uword k = 0; k < solutions.size(); ++k) {
      solutions[k].checked = all_terms(unit_.terms());
      solutions[k].correlations = all.col(k);
    }
    rough_correlations_ = solutions.back().correlations;
    return;
  }
  RoundedColumns::Screening found = rounded_->screen(residuals, shrinkages);
  if (rounded_->precision() == Precision::coarse &&
      leaves_many_in_doubt(found, shrinkages.back())) {
    rounded_->set_precision(Precision::fine);
    found = rounded_->screen(residuals, shrinkages);
  }
  for (const Solution& solution : solutions) {
    for (const arma::uword term : solution.terms) found.is_near[term] = 1;
  }
  Terms near;
  for (arma::uword term = 0; term < unit_.terms(); ++term) {
    if (found.is_near[term] != 0) near.push_back(term);
  }
  const arma::mat exact = unit_.correlations(residuals, near);
  for (arma::uword k = 0; k < solutions.size(); ++k) {
    solutions[k].checked = near;
    solutions[k].correlations = exact.col(k);
  }
  rough_correlations_ = std::move(found.last);
}

std::vector<double> ScreenedSet::rough_violations(const Shrinkage& shrinkage) const {
  std::vector<double> violations(unit_.terms());
  for (arma::uword term = 0; term < unit_.terms(); ++term)
    violations[term] = unit_.descent_rate(term, rough_correlations_[term]) - shrinkage.l1[term];
  return violations;
}

void ScreenedSet::expect(const Shrinkage& shrinkage) {
  if (screens()) choose_candidates(rough_violations(shrinkage), false);
}

void ScreenedSet::choose_candidates(const std::vector<double>& scores, bool keep_all) {
  if (!keep_all) candidates_.clear();
  for (const arma::uword term : highest(scores, shortlist_, set_.tolerance())) {
    candidates_.push_back(term);
  }
}

Solution ScreenedSet::solve(const Shrinkage& shrinkage) {
  std::vector<Solution> solutions;
  while (solutions.empty()) solutions = solve_some({shrinkage}, false);
  return std::move(solutions.front());
}

long double entry_lambda(const UnitProblem& unit, ElasticMix mix, const arma::vec& correlations) {
  long double largest = 0;
  for (arma::uword term = 0; term < unit.terms(); ++term) {
    if (!unit.penalized(term)) continue;
    const long double rate = unit.descent_rate(term, correlations[term]);
    largest =
        std::max(largest, rate * unit.norms()[term] * (mix.l1 / mix.l1_of(unit.original(), term)));
  }
  return 2 * unit.b_norm() * largest / mix.l1;
}

}  // namespace basisfit
