#include "loss/loss.h"

namespace basisfit {
namespace {

// y·ln(y/μ) − y + μ is y·(e^d − 1 − d) for d = η − ln y, which does not cancel near d = 0.
double poisson_deviance(const FittedRow& row) {
  if (row.target == 0) return 2 * std::exp(row.prediction);
  const double excess = row.prediction - std::log(row.target);
  return 2 * row.target * (std::expm1(excess) - excess);
}

WorkingRow poisson_row(const FittedRow& row) {
  const double mean = bounded_exp(row.prediction);
  return newton_row(row.prediction, row.target - mean, mean);
}

}  // namespace

/// Counts, or anything else whose variance grows as its mean: ln(mean) = η.
const Loss& poisson_loss() {
  static constexpr Family kFamily{
      .link = Link::log,
      .least = 0,
      .most = HUGE_VAL,
      .is_closed = true,
      .range = "of 0 or more",
      .variance = [](double mean) { return mean; },
      .of_row = [](double y,
                   double v) { return y == 0 ? 0 : v * (y * std::log(y) - y - log_gamma(y + 1)); },
      .of_fit = [](long double deviance, long double) { return -deviance / 2; }};
  static const Loss loss{"poisson", poisson_deviance, poisson_row, &kFamily};
  return loss;
}

}  // namespace basisfit
