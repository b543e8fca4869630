#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "loss/link.h"

namespace basisfit {

/// One row, as the last round has fitted it.
struct FittedRow {
  double target;
  double prediction;      ///< η, on the link's scale.
  double residual = NAN;  ///< Their difference, with more digits than subtracting would leave.
  double scale = NAN;     ///< Of the residuals, for a loss that `has_scale`.
};

/// What the next round makes of that row. Both factors multiply the row's own weight.
struct WorkingRow {
  /// Least squares with this weight and target has the gradient that the loss has at the
  /// prediction.
  double weight, target;
  double curvature;  ///< The second derivative of half the loss in η, or its expectation.
};

/// A distribution of the target, given its mean. Its loss is the deviance.
struct Family {
  Link link;
  /// The targets' range. A mean never reaches its ends, but a target may if they are `is_closed`.
  double least, most;
  bool is_closed;
  std::string_view range;  ///< The same in words.
  /// Of a row with this mean, over the dispersion.
  double (*variance)(double mean);
  /// The log-likelihood is `of_fit(deviance, Σ v)` plus the sum of `of_row(y, v)`.
  double (*of_row)(double target, double weight);
  long double (*of_fit)(long double deviance, long double weight);
  bool has_noise_parameter = false;
  bool is_canonical = true;  ///< Its working weights are the curvature, and not its expectation.

  [[nodiscard]] bool admits(double target) const {
    return is_closed ? target >= least && target <= most : target > least && target < most;
  }
  /// 1 or −1 if only an η of that sign and infinite size fits the target, and otherwise 0.
  [[nodiscard]] int end_of(double target) const {
    return (target == most ? 1 : 0) - (target == least ? 1 : 0);
  }
};

/// What a fit minimizes in each row.
struct Loss {
  std::string_view name;
  // Both are empty for the squared loss.
  std::function<double(const FittedRow&)> value = {};
  std::function<WorkingRow(const FittedRow&)> working_row = {};
  const Family* family = nullptr;
  std::optional<double> quantile = {};

  [[nodiscard]] bool reweighs() const { return working_row != nullptr; }
  [[nodiscard]] Link link() const { return family != nullptr ? family->link : Link::identity; }
  /// True if its working rows depend on the size of all residuals.
  [[nodiscard]] bool has_scale() const { return reweighs() && family == nullptr; }
  /// True if the model is still one of a mean with Gaussian noise, but for some outliers.
  [[nodiscard]] bool is_gaussian() const { return family == nullptr && !quantile; }
};

/// All but the quantiles'. The squared loss comes first.
std::span<const Loss* const> losses();
/// Null if there is none of this name.
const Loss* find_loss(std::string_view name);
const Loss& binomial_loss();
/// It lasts as long as the program.
const Loss& quantile_loss(double share);

/// Replaces each η of a family's rows by its score: minus the slope of half the deviance.
void turn_into_scores(const Loss& loss, std::span<double> etas, const double* targets);

/// Newton's working row for a family, where −`score` is the slope of half the deviance in η.
inline WorkingRow newton_row(double eta, double score, double information) {
  // A row far on the wrong side has a score but next to no information. Its working target would
  // swamp all others, so it gets a little more weight, which does not move the minimum.
  const double weight = std::max({information, 1e-8 * std::abs(score), 1e-200});
  return {.weight = weight, .target = eta + score / weight, .curvature = weight};
}

/// ln Γ(x). Unlike `std::lgamma`, any thread may call it.
inline double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace basisfit
