#include "select/cross_validation.h"

#include <algorithm>

#include "estimate/estimator.h"
#include "select/splits.h"
#include "support/error.h"
#include "support/messages.h"

namespace basisfit {

std::vector<Validation> cross_validate(const Specification& design,
                                       const std::vector<Summary>& folds,
                                       const std::vector<double>& lambdas) {
  if (folds.size() < 2) {
    throw Error("cross-validation needs at least two folds, and all rows are in one",
                "check --cv or --fold-column, or give a single --lambda");
  }
  const Phase phase("cross-validate");
  double n = 0;
  for (const Summary& fold : folds) n += fold.totals().weight;

  std::vector<std::vector<Estimate>> fits(folds.size());
  for_each_training_set(folds, folds.front().blank(), [&](std::size_t k, const Summary& training) {
    Estimator estimator(design, training, {.share = training.totals().weight / n});
    fits[k] = estimator.solve(lambdas, Depth::predictor, &folds[k]);
    for (Estimate& estimate : fits[k]) estimate.working = std::vector<double>();
  });

  std::vector<Validation> results(lambdas.size());
  for (std::size_t i = 0; i < lambdas.size(); ++i) {
    Validation& result = results[i];
    Wide error = 0;
    for (const std::vector<Estimate>& fold : fits) {
      result.mse += fold[i].held_out;
      error += fold[i].held_out_error;
      result.optimality = std::max(result.optimality, fold[i].optimality);
      result.dropped.insert(fold[i].dropped.begin(), fold[i].dropped.end());
    }
    if (error > 0) result.rounding_error = static_cast<double>(error / result.mse);
    result.mse /= n;
    Wide spread = 0;
    for (std::size_t k = 0; k < folds.size(); ++k) {
      const double weight = folds[k].totals().weight;
      const Wide deviation = fits[k][i].held_out / weight - result.mse;
      spread += weight * deviation * deviation;
    }
    result.se = std::sqrt(spread / n / static_cast<Wide>(folds.size() - 1));
  }
  return results;
}

}  // namespace basisfit
