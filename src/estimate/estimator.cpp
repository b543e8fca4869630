#include "estimate/estimator.h"

#include "estimate/rounding.h"

#include <algorithm>
#include <functional>

namespace basisfit {

Estimator::Estimator(const Specification& design, const Summary& summary, ScalingRule rule)
    : design_(design), rule_(rule), factor_(std::make_shared<Factor>(factorize(summary))) {}

LeastSquares& Estimator::least_squares() {
  if (!least_squares_) least_squares_.emplace(design_, factor_);
  return *least_squares_;
}

Penalized& Estimator::penalized() {
  if (!penalized_) penalized_.emplace(design_, factor_, rule_);
  return *penalized_;
}

std::vector<Estimate> Estimator::solve(const std::vector<double>& lambdas, Depth depth,
                                       const Summary* held_out) {
  std::vector<double> descending = lambdas;
  std::ranges::sort(descending, std::greater());
  descending.erase(std::unique(descending.begin(), descending.end()), descending.end());

  const bool ends_unpenalized = is_least_squares(descending.back());
  const FittedRows rows{design_, *factor_, held_out, depth};
  const auto score = [&](std::vector<Estimate> estimates) {
    if (held_out == nullptr) return estimates;
    const std::vector<Wide> errors = squared_errors(*held_out, estimates);
    for (std::size_t k = 0; k < errors.size(); ++k) estimates[k].held_out = errors[k];
    return estimates;
  };
  std::vector<Estimate> solved;
  if (const auto end = descending.end() - (ends_unpenalized ? 1 : 0); end != descending.begin()) {
    const std::vector<double> positive(descending.begin(), end);
    solved = score(penalized().solve(positive, depth));
    measure_rounding(penalized(), rows, positive, solved);
  }
  if (ends_unpenalized) {
    solved.push_back(score({least_squares().estimate(depth)}).front());
    measure_rounding(least_squares(), rows, solved.back());
    solved.back().objective /=
        conversion_for(design_.objective, factor_->totals.weight, 1, 1).divisor;
  }
  if (descending == lambdas) return solved;

  std::vector<Estimate> ordered;
  ordered.reserve(lambdas.size());
  for (const double lambda : lambdas) {
    ordered.push_back(
        solved[std::ranges::lower_bound(descending, lambda, std::greater()) - descending.begin()]);
  }
  return ordered;
}

}  // namespace basisfit
