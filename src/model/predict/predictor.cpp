#include "model/predict/predictor.h"

#include <fmt/format.h>

#include <limits>
#include <map>

#include "dataset/encoder.h"
#include "design/block.h"
#include "linalg/triangle.h"
#include "model/distributions.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

namespace {

MixedMatrix squared(MixedMatrix z) {
  z.dense %= z.dense;
  z.local %= z.local;
  return z;
}

}  // namespace

void require_interval(const Loss& loss, Interval::Of kind) {
  if (loss.link() == Link::logit && kind != Interval::Of::confidence) {
    throw UsageError(fmt::format("{}: a yes or a no has no interval, only its probability has",
                                 option::kInterval),
                     fmt::format("use {} confidence", option::kInterval));
  }
  if (loss.is_gaussian() || kind != Interval::Of::prediction) return;
  throw UsageError(fmt::format("{} prediction is for Gaussian noise, and this is a {} model",
                               option::kInterval, loss.name),
                   fmt::format("give {} conformal to basisfit fit for the range of a new row",
                               option::kInterval));
}

Predictor::Predictor(const Model& model, std::optional<Interval> interval)
    : model_(model), anchored_(model.basis, model.anchor), interval_(interval) {
  const std::size_t size = model.working_weights.size();
  std::vector<std::vector<double>> relations;
  relations.reserve(model.dependences.size());
  for (const Dependence& dependence : model.dependences) relations.push_back(dependence.weights);
  dependences_ = padded_rows(relations, size);
  if (!interval) return;
  require_interval(*model.schema.loss, interval->of);
  if (interval->of == Interval::Of::conformal) {
    prepare_conformal(interval->level);
  } else {
    prepare_variances(*interval);
  }
}

void Predictor::prepare_conformal(double level) {
  if (!model_.conformal) {
    throw UsageError(
        fmt::format("{} conformal: this model has no held-out errors", option::kInterval),
        fmt::format("give {} conformal to basisfit fit as well", option::kInterval));
  }
  std::size_t count = 0;
  for (const std::vector<double>& some : model_.conformal->errors) count += some.size();
  if (count < errors_needed(level)) {
    throw Error(fmt::format("{} conformal at {} {} needs {} held-out errors, and there are {}",
                            option::kInterval, option::kLevel, level, errors_needed(level), count),
                model_.timeline ? fmt::format("use a lower {}, or a backtest with more folds ({})",
                                              option::kLevel, option::kCv)
                                : fmt::format("use a lower {}, or more rows", option::kLevel));
  }
  conformal_.emplace(*model_.conformal, level);
  if (model_.conformal_of_new) conformal_of_new_.emplace(model_.conformal_of_new->errors, level);
  if (model_.timeline && model_.conformal->by == ConformalErrors::By::nothing) {
    note(
        fmt::format("the backtest has {}, too few for a band that widens with the lead; its "
                    "coverage is an average over the horizon",
                    counted(count, "error")));
  }
}

void Predictor::prepare_variances(const Interval& interval) {
  if (!model_.uncertainty) {
    throw UsageError(
        fmt::format("{}: this model has no valid interval of that kind", option::kInterval),
        fmt::format("these need least squares with more rows than terms, or Gaussian priors "
                    "without constraints; fit with {} conformal for any other",
                    option::kInterval));
  }
  if (model_.weak) {
    throw UsageError(
        fmt::format(
            "{}: the instruments of this model are weak, so such an interval would be too narrow",
            option::kInterval),
        "basisfit show gives valid intervals of its weights");
  }
  const Uncertainty& uncertainty = *model_.uncertainty;
  if (uncertainty.is_of_weights_only && uncertainty.independent.empty()) {
    throw UsageError(
        fmt::format(
            "{}: this model has no errors for its absorbed levels, of which two columns have many",
            option::kInterval),
        fmt::format("give {} to basisfit fit as well; conformal is the quickest kind",
                    option::kInterval));
  }
  if (uncertainty.is_of_weights_only && interval.of == Interval::Of::confidence) {
    throw UsageError(fmt::format("{}: {} and {} cannot tell the error of an absorbed level that "
                                 "lies within one cluster, or of any in a fit of very many levels",
                                 option::kInterval, option::kSe, option::kCluster),
                     fmt::format("fit with {} prediction or conformal", option::kInterval));
  }
  const std::size_t size = model_.working_weights.size();
  critical_value_ = critical_value(interval.level, uncertainty.freedom);
  directions_ = direction_rows(uncertainty, size);
  if (!uncertainty.information.empty()) cluster_freedom_.emplace(model_);
  independent_variances_ = arma::square(arma::vec(uncertainty.independent));
  blind_levels_ = arma::conv_to<arma::vec>::from(arma::vec(uncertainty.independent) < 0);
  is_triangular_ = directions_.is_square() && directions_.is_trimatl();
  if (!uncertainty.prior.empty())
    to_named_ = model_.basis.map_to(model_.basis.as_named(model_.schema));
}

std::vector<Prediction> Predictor::predict(const DesignBlock& block) const {
  const arma::vec unknown(block.terms.rows(), arma::fill::value(NAN));
  return predict(block, unknown, unknown);
}

std::vector<Prediction> Predictor::predict(const DesignBlock& block, const Batch& batch) const {
  arma::vec errors(block.terms.rows(), arma::fill::none), times = errors;
  for (arma::uword i = 0; i < errors.n_elem; ++i) {
    const std::uint32_t row = block.inputs.rows[i];
    errors[i] = relative_error(batch, row);
    times[i] = batch.time(row);
  }
  std::vector<bool> is_new;
  if (conformal_of_new_) {
    const std::size_t input = model_.conformal_of_new->input;
    for (const double level : block.inputs.column(input))
      is_new.push_back(level == model_.schema.inputs[input].new_level() ||
                       is_absent(model_.schema, input, level));
  }
  std::vector<Prediction> predictions = predict(block, errors, times, is_new);
  const Loss& loss = *model_.schema.loss;
  for (std::size_t i = 0; loss.reweighs() && i < predictions.size(); ++i) {
    const double target = block.response(i), eta = predictions[i].fitted;
    if (loss.family != nullptr && !loss.family->admits(target)) continue;
    predictions[i].loss = loss.value(
        {target, eta, target - eta, model_.scale * (std::isnan(errors[i]) ? 1 : errors[i])});
  }
  return predictions;
}

std::vector<Prediction> Predictor::predict(const Points& points, const arma::vec& errors) const {
  const arma::vec unknown(points.size(), arma::fill::value(NAN));
  arma::vec times = points.times.empty() ? unknown : arma::vec(points.times);
  for (std::size_t j = 0;
       points.times.empty() && model_.timeline && j < model_.schema.inputs.size(); ++j) {
    if (model_.schema.inputs[j].name != model_.timeline->column) continue;
    for (std::size_t k = 0; k < points.size(); ++k) times[k] = points[k][j];
  }
  std::vector<Prediction> predictions =
      predict(points.block(model_.basis), errors.is_empty() ? unknown : errors, times);
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (!points.is_defined(k)) predictions[k] = {};
  }
  return predictions;
}

std::vector<Prediction> Predictor::predict(const DesignBlock& block, const arma::vec& errors,
                                           const arma::vec& times,
                                           const std::vector<bool>& is_new) const {
  const MixedMatrix z = anchored_(block.terms);
  arma::vec values = z.times(model_.working_weights.data()) + model_.anchor.back();
  if (!block.offsets.is_empty()) values += block.offsets;
  const Loss& loss = *model_.schema.loss;
  const arma::mat gaps = z.transposed_product(dependences_);
  const arma::vec leads = times - (model_.timeline ? model_.timeline->last : 0);
  arma::vec reach = half_widths(z, errors);
  const double horizon =
      conformal_ && model_.timeline ? model_.timeline->horizon.value_or(HUGE_VAL) : HUGE_VAL;
  const auto in_units = [&](double y) { return in_units_of_target(model_.schema, y); };
  std::vector<Prediction> predictions(z.rows());
  for (arma::uword i = 0; i < z.rows(); ++i) {
    const bool is_past_horizon = leads[i] > horizon * (1 + 1e-6);
    if (conformal_ && !is_past_horizon)
      reach[i] =
          (!is_new.empty() && is_new[i] ? conformal_of_new_ : conformal_)->at(values[i], leads[i]);
    predictions[i] = {in_units(values[i]), in_units(values[i] - reach[i]),
                      in_units(values[i] + reach[i]), values[i]};
    if (conformal_ && loss.family != nullptr) {
      Prediction& own = predictions[i];
      const double width = reach[i] * unit_of_errors(loss, own.value);
      own.lower = std::max(own.value - width, loss.family->least);
      own.upper = own.value + width;
    }
    predictions[i].is_past_horizon = is_past_horizon;
    for (arma::uword k = gaps.n_rows; k-- > 0;) {
      const Dependence& dependence = model_.dependences[k];
      if (!(std::abs(gaps.at(k, i)) > dependence.tolerance)) continue;
      if (!dependence.separated.empty()) predictions[i] = {};
      predictions[i].broken = &dependence;
    }
  }
  return predictions;
}

arma::vec Predictor::fitted(const MixedMatrix& terms) const {
  return anchored_(terms).times(model_.working_weights.data()) + model_.anchor.back();
}

arma::vec Predictor::half_widths(const MixedMatrix& z, const arma::vec& errors) const {
  if (!interval_ || conformal_) return arma::vec(z.rows(), arma::fill::value(NAN));
  const Uncertainty& uncertainty = model_.uncertainty.value();
  arma::vec variances = relative_variances(z);
  if (interval_->of == Interval::Of::prediction) {
    arma::vec noise = arma::square(errors);
    if (!model_.schema.error_column) noise.replace(NAN, 1 / uncertainty.typical_weight.value_or(1));
    return critical_value_ * uncertainty.sigma * arma::sqrt(variances + noise);
  }
  if (uncertainty.blind > 0) {
    const arma::mat blind = z.transposed_product(
        directions_.rows(uncertainty.subtracted, uncertainty.subtracted + uncertainty.blind - 1));
    variances(arma::find(column_lengths(blind) > kBlindShare * arma::sqrt(variances))).fill(NAN);
  }
  if (arma::any(blind_levels_)) variances(arma::find(z.times(blind_levels_.memptr()))).fill(NAN);
  return critical_values(z) * uncertainty.sigma % arma::sqrt(variances);
}

arma::vec Predictor::critical_values(const MixedMatrix& z) const {
  if (!cluster_freedom_) return arma::vec(z.rows(), arma::fill::value(critical_value_));
  std::map<double, double> known;  // By the degrees of freedom, rounded to 1%.
  return cluster_freedom_->of(z).transform([&](double freedom) {
    const auto [entry, is_new] =
        known.try_emplace(std::exp(std::round(100 * std::log(freedom)) / 100));
    return is_new ? entry->second = critical_value(interval_->level, entry->first) : entry->second;
  });
}

arma::vec Predictor::relative_variances(const MixedMatrix& z) const {
  const arma::mat g = is_triangular_ && z.is_dense() ? lower_times(directions_, z.dense.t())
                                                     : z.transposed_product(directions_);
  const Uncertainty& uncertainty = model_.uncertainty.value();
  const arma::mat rows = uncertainty.prior.empty() ? arma::mat() : z.transposed();
  arma::vec variances(z.rows());
  for (arma::uword i = 0; i < z.rows(); ++i) {
    variances[i] = rows.is_empty() ? arma::dot(g.col(i), g.col(i))
                                   : with_prior_variance(rows.col(i), g.col(i));
    for (arma::uword k = 0; k < uncertainty.subtracted; ++k)
      variances[i] -= 2 * g.at(k, i) * g.at(k, i);
  }
  if (!uncertainty.new_levels.empty())
    variances += arma::clamp(z.times(uncertainty.new_levels.data()), 0, HUGE_VAL);
  if (uncertainty.independent.empty()) return variances;
  return variances + squared(z).times(independent_variances_.memptr());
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
