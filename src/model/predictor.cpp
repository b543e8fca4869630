#include "model/predictor.h"

#include <limits>

#include "design/block.h"
#include "linalg/triangle.h"
#include "model/distributions.h"
#include "support/machine.h"

namespace basisfit {
namespace {

void set_row(arma::mat& matrix, arma::uword row, const std::vector<double>& leading) {
  for (std::size_t j = 0; j < leading.size(); ++j) matrix.at(row, j) = leading[j];
}

}  // namespace

Predictor::Predictor(const Model& model, std::optional<Interval> interval)
    : model_(model), interval_(interval) {
  const std::size_t size = model.working_weights.size();
  require_memory(8.0 * size * model.dependences.size(), "this model", "use a smaller one");
  dependences_.zeros(model.dependences.size(), size);
  for (arma::uword k = 0; k < dependences_.n_rows; ++k) {
    set_row(dependences_, k, model.dependences[k].weights);
  }
  if (!interval) return;
  if (!model.uncertainty) {
    throw UsageError("--interval: this model has no valid interval",
                     "intervals need least squares with more rows than terms, or --prior gaussian");
  }
  const Uncertainty& uncertainty = *model.uncertainty;
  critical_value_ = critical_value(interval->level, uncertainty.freedom);
  require_memory(8.0 * size * uncertainty.directions.size(), "--interval", "leave it out");
  directions_.zeros(uncertainty.directions.size(), size);
  for (arma::uword k = 0; k < directions_.n_rows; ++k) {
    set_row(directions_, k, uncertainty.directions[k]);
  }
  if (!uncertainty.prior.empty())
    to_named_ = model.basis.map_to(model.basis.as_named(model.schema));
}

std::vector<Prediction> Predictor::predict(std::span<const double> points) const {
  return predict(model_.basis.evaluate(points, model_.schema.inputs.size()));
}

std::vector<Prediction> Predictor::predict(const MixedMatrix& terms) const {
  const MixedMatrix z = shifted(terms, {}, model_.anchor.data());
  const arma::vec values = z.times(model_.working_weights.data()) + model_.anchor.back();
  const arma::mat gaps = z.transposed_product(dependences_);
  arma::vec reach(z.rows(), arma::fill::value(NAN));
  if (interval_) {
    const double noise = interval_->of == Interval::Of::prediction ? 1 : 0;
    reach = critical_value_ * model_.uncertainty->sigma * arma::sqrt(noise + leverages(z));
  }
  const auto in_units = [&](double y) { return model_.schema.log_target ? std::exp(y) : y; };
  std::vector<Prediction> predictions(z.rows());
  for (arma::uword i = 0; i < z.rows(); ++i) {
    predictions[i] = {in_units(values[i]), in_units(values[i] - reach[i]),
                      in_units(values[i] + reach[i])};
    for (arma::uword k = gaps.n_rows; k-- > 0;) {
      const Dependence& dependence = model_.dependences[k];
      if (std::abs(gaps.at(k, i)) > dependence.tolerance) predictions[i].broken = &dependence;
    }
  }
  return predictions;
}

arma::vec Predictor::leverages(const MixedMatrix& z) const {
  const arma::mat g = z.transposed_product(directions_);
  const arma::mat rows = model_.uncertainty->prior.empty() ? arma::mat() : z.full().t();
  arma::vec leverages(z.rows());
  for (arma::uword i = 0; i < z.rows(); ++i) {
    leverages[i] = rows.is_empty() ? arma::dot(g.col(i), g.col(i))
                                   : with_prior_variance(rows.col(i), g.col(i));
  }
  return leverages;
}

// The prior's variance in the directions that the data do not reach is a difference. At a point
// that they do reach, such as a training row, it is 0, and all that is computed of it is the
// rounding error of terms that may be huge. Where that would show, the result is NaN.
double Predictor::with_prior_variance(const arma::vec& z, const arma::vec& g) const {
  const Uncertainty& uncertainty = *model_.uncertainty;
  std::vector<Wide> unreached(z.begin(), z.end());
  if (model_.intercept == Intercept::free) unreached[0] = 0;  // The terms are centred already.
  if (to_named_) unreached = to_named_->terms(unreached);
  for (std::size_t j = 0; j < z.size(); ++j) unreached[j] *= uncertainty.prior[j];

  const arma::vec g_magnitudes = arma::abs(directions_) * arma::abs(z);
  Wide magnitude = 0;
  for (std::size_t k = 0; k < g.size(); ++k) {
    const std::vector<double>& overlap = uncertainty.overlap[k];
    for (std::size_t j = 0; j < z.size(); ++j) unreached[j] -= g[k] * overlap[j];
    magnitude += std::pow(Wide{g_magnitudes[k]} * length(overlap.data(), overlap.size()), 2);
  }
  Wide squares = 0;
  for (const Wide part : unreached) squares += part * part;
  const Wide error = 4 * std::numeric_limits<double>::epsilon() * std::sqrt(magnitude);
  const Wide total = arma::dot(g, g) + squares;
  return error * (error + 2 * std::sqrt(squares)) > 1e-6L * total ? NAN
                                                                  : static_cast<double>(total);
}

}  // namespace basisfit
