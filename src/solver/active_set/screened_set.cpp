#include "solver/active_set/screened_set.h"

#include <algorithm>
#include <cmath>

namespace basisfit {

ScreenedSet::ScreenedSet(const UnitProblem& unit)
    : unit_(unit),
      shortlist_(unit.terms() > 3 * unit.rows() + 500 ? unit.rows() + 50 : unit.terms()),
      rounded_(screens() ? std::make_unique<RoundedColumns>(unit) : nullptr),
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
  const arma::mat correlations =
      rounded_ ? rounded_->correlations(residuals, shrinkages) : unit_.correlations(residuals);

  std::vector<char> worked_on(unit_.terms(), 0);
  for (const arma::uword term : candidates_) worked_on[term] = 1;
  arma::uword valid = 0;
  const auto violation = [&](arma::uword term, arma::uword k) {
    return unit_.descent_rate(term, correlations.at(term, k)) - shrinkages[k].l1[term];
  };
  for (; valid < solutions.size(); ++valid) {
    arma::uword term = 0;
    while (term < unit_.terms() &&
           (worked_on[term] || violation(term, valid) <= tolerances[valid])) {
      ++term;
    }
    if (term < unit_.terms()) break;
    solutions[valid].correlations = correlations.col(valid);
  }
  if (screens()) {
    std::vector<double> scores(unit_.terms(), -HUGE_VAL);
    for (arma::uword k = std::min<arma::uword>(valid, solutions.size() - 1); k < solutions.size();
         ++k) {
      for (arma::uword term = 0; term < unit_.terms(); ++term) {
        scores[term] = std::max(scores[term], violation(term, k));
      }
    }
    for (const arma::uword term : valid == 0 ? candidates_ : set_.terms()) scores[term] = -HUGE_VAL;
    choose_candidates(scores, valid == 0);
  }
  solutions.resize(valid);
  return solutions;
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
