#include "model/predictor.h"

#include <algorithm>
#include <numeric>

#include "model/distributions.h"
#include "support/messages.h"

namespace basisfit {

Predictor::Predictor(const Model& model, std::optional<Interval> interval)
    : model_(model), interval_(interval) {
  if (!interval) return;
  if (!model.uncertainty) {
    throw UsageError("--interval: this model has no valid interval",
                     "intervals need least squares with more rows than terms, or --prior gaussian");
  }
  critical_value_ = critical_value(interval->level, model.uncertainty->freedom);
  if (!model.uncertainty->prior.empty())
    to_named_ = model.basis.map_to(model.basis.as_named(model.schema));
}

Prediction Predictor::operator()(const double* inputs) const {
  if (std::any_of(inputs, inputs + model_.schema.inputs.size(),
                  [](double x) { return std::isnan(x); })) {
    return {};
  }
  thread_local std::vector<double> z;
  z.resize(model_.working_weights.size());
  z[0] = 1;
  model_.basis.expand(inputs, z.data() + 1);
  for (std::size_t j = 1; j < z.size(); ++j) z[j] -= model_.anchor[j];

  Prediction result;
  result.value = std::inner_product(z.begin(), z.end(), model_.working_weights.begin(), 0.0) +
                 model_.anchor.back();
  if (interval_) {
    const double noise = interval_->of == Interval::Of::prediction ? 1 : 0;
    const double half =
        critical_value_ * model_.uncertainty->sigma * std::sqrt(noise + leverage(z));
    if (std::isnan(half)) {
      warn(
          "some intervals are left empty, as rounding errors would swamp them; with fewer terms "
          "than rows, or with --standardize, that does not happen");
    }
    result.lower = result.value - half;
    result.upper = result.value + half;
  }
  if (!model_.schema.log_target) return result;
  return {std::exp(result.value), std::exp(result.lower), std::exp(result.upper)};
}

// The second part is a difference. At a point that the data do reach, such as a training row, it is
// 0, and all that is computed of it is the rounding error of terms that may be huge.
double Predictor::leverage(const std::vector<double>& z) const {
  const Uncertainty& uncertainty = *model_.uncertainty;
  std::vector<Wide> unreached;
  if (!uncertainty.prior.empty()) {
    unreached.assign(z.begin(), z.end());
    if (model_.intercept == Intercept::free) unreached[0] = 0;  // The terms are centred already.
    if (to_named_) unreached = to_named_->terms(unreached);
    for (std::size_t j = 0; j < z.size(); ++j) unreached[j] *= uncertainty.prior[j];
  }
  double sum = 0;
  Wide magnitude = 0;
  for (std::size_t k = 0; k < uncertainty.directions.size(); ++k) {
    const std::vector<double>& direction = uncertainty.directions[k];
    const double g = std::inner_product(direction.begin(), direction.end(), z.begin(), 0.0);
    sum += g * g;
    if (unreached.empty()) continue;
    Wide g_magnitude = 0;
    for (std::size_t j = 0; j < direction.size(); ++j) g_magnitude += std::abs(direction[j] * z[j]);
    for (std::size_t j = 0; j < unreached.size(); ++j) {
      unreached[j] -= g * uncertainty.overlap[k][j];
      magnitude += std::pow(g_magnitude * uncertainty.overlap[k][j], 2);
    }
  }
  Wide squares = 0;
  for (const Wide part : unreached) squares += part * part;
  const Wide error = 4 * std::numeric_limits<double>::epsilon() * std::sqrt(magnitude);
  const Wide total = sum + squares;
  return error * (error + 2 * std::sqrt(squares)) > 1e-6L * total ? NAN
                                                                  : static_cast<double>(total);
}

}  // namespace basisfit
