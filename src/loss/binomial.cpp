#include "loss/loss.h"

namespace basisfit {
namespace {

/// −y·ln y − (1 − y)·ln(1 − y)
double entropy(double y) {
  return y == 0 || y == 1 ? 0 : -y * std::log(y) - (1 - y) * std::log1p(-y);
}

/// 1 or 0, without a branch, which could not be predicted.
double likelier_outcome(double eta) { return (1 + std::copysign(1.0, eta)) / 2; }

// −ln p is ln(1 + e^−|η|), plus |η| where η is negative. No p is formed, as it would round to 1.
double binomial_deviance(const FittedRow& row) {
  const double y = row.target, eta = row.prediction;
  const double on_wrong_side = (likelier_outcome(eta) - y) * eta;
  return 2 * std::max(std::log1p(std::exp(-std::abs(eta))) + on_wrong_side - entropy(y), 0.0);
}

WorkingRow binomial_row(const FittedRow& row) {
  const double eta = row.prediction, odds = std::exp(-std::abs(eta));
  const double likelier = 1 / (1 + odds), rarer = odds * likelier;
  const double outcome = likelier_outcome(eta);
  return newton_row(eta, row.target - outcome + (2 * outcome - 1) * rarer, likelier * rarer);
}

/// The log-probability of y·v events in v trials, if each has the probability y.
double saturated_binomial(double y, double trials) {
  if (y == 0 || y == 1) return 0;
  return log_gamma(trials + 1) - log_gamma(y * trials + 1) - log_gamma((1 - y) * trials + 1) -
         trials * entropy(y);
}

}  // namespace

/// Yes or no, or the share of events among some trials: logit(p) = η.
const Loss& binomial_loss() {
  static constexpr Family kFamily{
      .link = Link::logit,
      .least = 0,
      .most = 1,
      .is_closed = true,
      .range = "from 0 to 1",
      .variance = [](double p) { return p * (1 - p); },
      .of_row = saturated_binomial,
      .of_fit = [](long double deviance, long double) { return -deviance / 2; }};
  static const Loss loss{"binomial", binomial_deviance, binomial_row, &kFamily};
  return loss;
}

}  // namespace basisfit
