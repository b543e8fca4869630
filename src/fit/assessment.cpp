#include "fit/assessment.h"

#include <fmt/format.h>

#include <cmath>

#include "fit/independence.h"
#include "inference/reweighting.h"
#include "model/covariance_root.h"
#include "model/distributions.h"
#include "model/explain/part_tests.h"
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
  if (fit.classical) test = test_all_terms(model);
  if (fit.classical || model.schema.error_column) statistics.f_statistic = test.f;
  statistics.f_p_value = test.p_value;
}

/// Puts another uncertainty in the place of the classical one.
void replace_uncertainty(Fit& fit, Uncertainty robust) {
  Model& model = fit.model;
  fit.classical = std::exchange(model.uncertainty, std::move(robust));
  const arma::vec errors = printed_covariance(model).std_errors();
  std::vector<std::size_t> negative;
  for (std::size_t j = model.first_printed(); j < errors.size(); ++j) {
    if (std::isnan(fit.std_errors[j])) continue;
    fit.std_errors[j] = errors[j];
    if (std::isnan(errors[j])) negative.push_back(j);
  }
  if (negative.empty()) return;
  const std::vector<std::string> all = model.basis.names(model.schema);
  std::vector<std::string> names;
  names.reserve(negative.size());
  for (const std::size_t j : negative) names.push_back(j == 0 ? kInterceptName : all[j - 1]);
  warn(
      fmt::format("{}: two columns give a negative variance, and so no standard error, to {}; "
                  "cluster by one of them",
                  option::kCluster, listed(names, 8)));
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
  if (interval) fit.statistics.test_coverage = scores.coverage;
}

}  // namespace

void assess(Fit& fit, const Totals& totals, const SummarizedData& data, const FitRequest& request) {
  const InferenceRequest& asked = request.inference;
  Model& model = fit.model;
  if (data.series) model.timeline = data.series->timeline;
  const Reweighted* reweighted = data.view != nullptr ? data.view->reweighted : nullptr;
  if (model.uncertainty && !model.schema.error_column) {
    const double mean = (reweighted != nullptr ? reweighted->sums.own_weights : totals.weight) /
                        static_cast<double>(totals.rows);
    if (mean != 1) model.uncertainty->typical_weight = mean;
  }
  if (model.uncertainty && asked.sandwich) {
    spell_out_prior(model);
    replace_uncertainty(
        fit, sandwich_uncertainty({data.view->rows.with_own_weights(), model, fit.statistics,
                                   reweighted, request.objective.prior || model.basis.has_priors()},
                                  *asked.sandwich));
  } else if (model.uncertainty && reweighted != nullptr) {
    replace_uncertainty(fit, reweighted->uncertainty_of(model, fit.statistics.df));
  }
  test_whole_model(fit);
  if (data.view == nullptr) return;
  check_independence(fit, data.view->rows, data.sorted_by, request);
  if (asked.wants_scores && fit.statistics.test_mse)
    score_test_set(fit, data.view->rows, asked.interval);
}

}  // namespace basisfit
