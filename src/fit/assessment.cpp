#include "fit/assessment.h"

#include <fmt/format.h>

#include <cmath>

#include "fit/independence.h"
#include "inference/reweighting.h"
#include "model/covariance_root.h"
#include "model/distributions.h"
#include "model/explain/part_tests.h"
#include "model/level_directions.h"
#include "model/predict/scores.h"
#include "select/held_out.h"
#include "support/text.h"

namespace basisfit {
namespace {

void test_whole_model(Fit& fit) {
  Statistics& statistics = fit.statistics;
  const Model& model = fit.model;
  const double freedom = static_cast<double>(statistics.rows) - statistics.df;
  if (model.schema.error_column) {
    statistics.chi2 = statistics.rss;
    statistics.chi2_p_value = f_tail(static_cast<double>(statistics.rss) / freedom, freedom, {});
  }
  if (!statistics.f_statistic) return;
  WaldTest test{static_cast<double>(*statistics.f_statistic)};
  const double tested = statistics.tested_df;
  test.p_value = f_tail(test.f, tested, freedom);
  if (model.schema.error_column && freedom > 0) {
    test.f *= static_cast<double>(statistics.sigma * statistics.sigma);
    test.p_value = f_tail(test.f, tested, {});
  }
  const bool is_wald =
      fit.classical ||
      (model.uncertainty && (!model.schema.loss->is_gaussian() || model.has_inputs_of_instruments));
  if (is_wald) test = model.weak ? WaldTest() : test_all_terms(model);
  if (is_wald || model.schema.error_column) statistics.f_statistic = test.f;
  statistics.f_p_value = test.p_value;
}

/// Puts another uncertainty in the place of the classical one. It takes each `unit` as a whole.
void replace_uncertainty(Fit& fit, Uncertainty robust, std::string_view unit = "row") {
  Model& model = fit.model;
  fit.classical = std::exchange(model.uncertainty, std::move(robust));
  const std::size_t first = model.first_printed();
  const arma::vec errors = printed_covariance(model, first).std_errors();
  std::vector<std::size_t> without;
  for (std::size_t j = first; j < model.weights.size(); ++j) {
    if (std::isnan(fit.std_errors[j])) continue;
    fit.std_errors[j] = model.uncertainty->freedom_of(j) == 0 ? NAN : errors[j - first];
    if (std::isnan(fit.std_errors[j])) without.push_back(j);
  }
  if (without.empty()) return;
  const std::vector<std::string> all = model.printed_names();
  std::vector<std::string> names;
  names.reserve(without.size());
  for (const std::size_t j : without) names.push_back(all[j - first]);
  warn(fmt::format("there is no standard error for {}, as a single {} determines each{}",
                   listed(names, 8), unit,
                   model.uncertainty->subtracted > 0 && unit == "cluster"
                       ? ", or two-way clusters give it a negative variance; cluster by one column"
                       : ""));
}

}  // namespace

void assess(Fit& fit, const Totals& totals, const Singletons& singletons,
            const SummarizedData& data, const FitRequest& request, FirstStages* first_stages) {
  const InferenceRequest& asked = request.inference;
  Model& model = fit.model;
  if (data.series) model.timeline = data.series->timeline;
  const Loss& loss = *model.schema.loss;
  const Reweighted* reweighted =
      data.view != nullptr && loss.has_scale() ? data.view->reweighted : nullptr;
  if (model.uncertainty && !model.schema.error_column && loss.is_gaussian()) {
    const double mean =
        (reweighted != nullptr ? reweighted->sums.own_weights : totals.weight) /
        (reweighted != nullptr ? reweighted->sums.rows : static_cast<double>(totals.rows));
    if (mean != 1) model.uncertainty->typical_weight = mean;
  }
  std::optional<SandwichRequest> sandwich = asked.sandwich;
  if (data.view != nullptr) {
    std::optional<Dataset> own;
    const Dataset& rows =
        loss.is_gaussian() ? data.view->rows : own.emplace(data.view->rows.with_own_weights());
    if (const auto needed = check_independence(fit, rows, data.sorted_by, request))
      sandwich = needed;
  }
  if (loss.quantile && !sandwich) sandwich = {SandwichRequest::Kind::quantile};
  if (loss.quantile && reweighted->weights == nullptr) leave_out_uncertainty(fit);
  std::optional<FirstStageResiduals> unexplained;
  if (first_stages != nullptr) {
    model.has_inputs_of_instruments = true;
    unexplained = first_stages->residuals(model);
    first_stages->assess(model, fit.statistics, data.view->rows.leaving_out(singletons.leave_out),
                         sandwich);
    fit.statistics.log_likelihood = fit.statistics.aic = fit.statistics.bic = NAN;
  }
  if (model.uncertainty && sandwich) {
    spell_out_prior(model);
    spell_out_levels(*model.uncertainty);
    const Dataset rows = data.view->rows.with_own_weights().leaving_out(singletons.leave_out);
    const bool by_time =
        sandwich->kind == SandwichRequest::Kind::newey_west && rows.field_map().time;
    replace_uncertainty(
        fit,
        sandwich_uncertainty({rows, model, fit.statistics, reweighted,
                              request.objective.prior || model.basis.has_priors(),
                              unexplained ? &*unexplained : nullptr},
                             *sandwich),
        !rows.field_map().clusters.empty() ? "cluster" : (by_time ? "time" : "row"));
  } else if (model.uncertainty && reweighted != nullptr) {
    replace_uncertainty(fit, reweighted->uncertainty_of(model, fit.statistics.df));
  }
  if (asked.wants_scores || loss.is_gaussian()) test_whole_model(fit);
  if (asked.wants_scores && fit.statistics.test_mse && request.loss == &loss)
    score_test_set(fit, data.view->rows, asked.interval);
}

void score_test_set(Fit& fit, const Dataset& rows, std::optional<Interval> interval) {
  if (interval && interval->of != Interval::Of::conformal && !fit.model.uncertainty) {
    interval.reset();
  }
  const Predictor predictor(fit.model, interval);
  ScoreSums sums;
  predict_held_out(rows, Role::test, std::array{&predictor}, [&](const HeldOutRow& held) {
    sums.add(held.batch, held.row, 0, held.prediction);
  });
  const Scores scores = sums.scores();
  fit.statistics.test_mae = scores.mae;
  fit.statistics.test_r2 = scores.r2;
  fit.statistics.test_loss = scores.loss;
  fit.statistics.test_auc = scores.auc;
  if (!fit.model.schema.loss->is_gaussian()) fit.statistics.test_mse = scores.mse;
  if (interval) fit.statistics.test_coverage = scores.coverage;
}

}  // namespace basisfit
