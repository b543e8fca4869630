#include "estimate/estimator.h"

#include <algorithm>
#include <map>

#include "estimate/rounding.h"

namespace basisfit {

Estimator::Estimator(const Specification& spec, Factor factor, ScalingRule rule)
    : spec_(spec), rule_(rule), factor_(std::make_shared<Factor>(std::move(factor))) {}

LeastSquares& Estimator::least_squares() {
  if (!least_squares_) least_squares_.emplace(spec_, factor_);
  return *least_squares_;
}

Penalized& Estimator::penalized() {
  if (!penalized_) penalized_.emplace(spec_, factor_, rule_);
  return *penalized_;
}

Solver::Range Estimator::range(double depth) {
  if (!solver_ || least_solved_ < HUGE_VAL) solver_ = penalized().new_solver();
  least_solved_ = HUGE_VAL;
  const Solver::Range range = penalized().range(*solver_, depth);
  // The folds are fitted before it is needed again, and on huge data they need the room.
  constexpr std::size_t kMostNumbersKept = 1 << 24;
  if (factor_->r.n_rows * factor_->r.n_cols > kMostNumbersKept) solver_.reset();
  return range;
}

std::vector<std::size_t> Estimator::dropped(double lambda) {
  const bool plain = is_least_squares(lambda);
  std::vector<std::size_t> terms = plain ? std::vector<std::size_t>() : penalized().flattened();
  const Elimination& elimination =
      plain ? least_squares().elimination() : penalized().reduction().free();
  for (const Dependent& dependent : elimination.dependent()) terms.push_back(dependent.column);
  return terms;
}

std::size_t lambdas_at_once(std::size_t terms) {
  return std::clamp<std::size_t>((1 << 19) / (terms + 1), 1, 1024);
}

void Estimator::solve(const std::vector<double>& lambdas, Depth depth, const Summary* held_out,
                      const Visit& visit) {
  std::map<double, std::vector<std::size_t>, std::greater<>> positions;
  for (std::size_t k = 0; k < lambdas.size(); ++k) positions[lambdas[k]].push_back(k);
  const auto deliver = [&](double lambda, const Estimate& estimate) {
    for (const std::size_t k : positions.at(lambda)) visit(k, estimate);
  };
  const FittedRows rows{spec_, *factor_, held_out, depth};

  for (auto next = positions.begin(); next != positions.end() && !is_least_squares(next->first);) {
    std::vector<double> some;
    while (next != positions.end() && !is_least_squares(next->first) &&
           some.size() < lambdas_at_once(spec_.size())) {
      some.push_back((next++)->first);
    }
    if (least_solved_ < HUGE_VAL && some.front() >= least_solved_) solver_.reset();
    if (!solver_) solver_ = penalized().new_solver();
    least_solved_ = some.back();
    std::vector<Estimate> estimates = penalized().solve(*solver_, some, depth);
    score_on(held_out, estimates);
    measure_rounding(penalized(), rows, some, estimates);
    for (std::size_t k = 0; k < some.size(); ++k) deliver(some[k], estimates[k]);
  }
  if (!positions.contains(0) || !is_least_squares(0)) return;
  Estimate estimate = least_squares().estimate(depth);
  score_on(held_out, {&estimate, 1});
  measure_rounding(least_squares(), rows, estimate);
  estimate.objective /= spec_.objective.conversion(factor_->totals.weight, 1, 1).divisor;
  deliver(0, estimate);
}

void Estimator::solve_at_knots(const Summary* held_out,
                               const std::function<void(double, const Estimate&)>& visit) {
  std::vector<double> lambdas;
  std::vector<Estimate> estimates = penalized().knots(lambdas);
  score_on(held_out, estimates);
  // The last knot is λ = 0, where the solver that would check it needs a constraint.
  measure_rounding(penalized(), {spec_, *factor_, held_out, Depth::everything},
                   {lambdas.begin(), lambdas.end() - 1}, estimates);
  for (std::size_t k = 0; k < lambdas.size(); ++k) visit(lambdas[k], estimates[k]);
}

}  // namespace basisfit
