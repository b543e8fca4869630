#include "fit/estimator.h"

#include <algorithm>
#include <functional>

namespace basisfit {

Estimator::Estimator(const Design& design, const Summary& summary, ScalingRule rule)
    : design_(design), rule_(rule), factor_(std::make_shared<Factor>(factorize(summary))) {}

LeastSquares& Estimator::least_squares() {
  if (!least_squares_) least_squares_.emplace(design_, factor_);
  return *least_squares_;
}

Penalized& Estimator::penalized() {
  if (!penalized_) penalized_.emplace(design_, factor_, rule_);
  return *penalized_;
}

std::vector<Estimate> Estimator::solve(const std::vector<double>& lambdas, Depth depth) {
  std::vector<double> descending = lambdas;
  std::ranges::sort(descending, std::greater());
  descending.erase(std::unique(descending.begin(), descending.end()), descending.end());

  const bool ends_unpenalized = is_least_squares(descending.back());
  std::vector<Estimate> solved;
  if (const auto end = descending.end() - (ends_unpenalized ? 1 : 0); end != descending.begin()) {
    solved = penalized().solve({descending.begin(), end}, depth);
  }
  if (ends_unpenalized) {
    solved.push_back(least_squares().estimate(depth));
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
