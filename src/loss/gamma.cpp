#include "loss/loss.h"

namespace basisfit {
namespace {

// y/μ − 1 − ln(y/μ)
double gamma_deviance(const FittedRow& row) {
  const double excess = std::log(row.target) - row.prediction;
  return 2 * (std::expm1(excess) - excess);
}

// The curvature is y/μ, whose expectation is 1.
WorkingRow gamma_row(const FittedRow& row) {
  return newton_row(row.prediction, row.target * bounded_exp(-row.prediction) - 1, 1);
}

/// At the shape 1/(mean deviance), as in R.
long double gamma_likelihood(long double deviance, long double weight) {
  const auto shape = static_cast<double>(weight / deviance);
  return weight * (shape * std::log(shape) - log_gamma(shape) - shape - 0.5);
}

}  // namespace

/// Amounts whose spread grows as their mean: ln(mean) = η.
const Loss& gamma_loss() {
  static constexpr Family kFamily{.link = Link::log,
                                  .least = 0,
                                  .most = HUGE_VAL,
                                  .is_closed = false,
                                  .range = "above 0",
                                  .variance = [](double mean) { return mean * mean; },
                                  .of_row = [](double y, double v) { return -v * std::log(y); },
                                  .of_fit = gamma_likelihood,
                                  .has_noise_parameter = true,
                                  .is_canonical = false};
  static const Loss loss{"gamma", gamma_deviance, gamma_row, &kFamily};
  return loss;
}

}  // namespace basisfit
