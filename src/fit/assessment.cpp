#include "fit/assessment.h"

#include <fmt/format.h>

#include <cmath>

#include "fit/independence.h"
#include "model/covariance_root.h"
#include "model/distributions.h"
#include "model/explain/part_tests.h"
#include "model/predict/scores.h"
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

/// The arithmetic and the geometric mean are both 1 only if all weights are.
std::optional<double> weight_far_from_one(const Totals& totals) {
  const double mean = totals.weight / static_cast<double>(totals.rows);
  const double geometric = std::exp(totals.log_weight / static_cast<double>(totals.rows));
  return mean > 1.5 || geometric < 1 / 1.5 ? std::optional(mean) : std::nullopt;
}

void use_sandwich(Fit& fit, const Dataset& rows, const SandwichRequest& request,
                  Messages& messages) {
  Model& model = fit.model;
  Uncertainty robust = sandwich_uncertainty(rows, model, fit.statistics, request, messages);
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
  messages.warn(fmt::format(
      "--cluster: two columns give a negative variance, and so no standard error, to {}; cluster "
      "by one of them",
      listed(names, 8)));
}

void score_test_set(Fit& fit, const Dataset& test, std::optional<Interval> interval) {
  if (interval && interval->of != Interval::Of::conformal && !fit.model.uncertainty) {
    interval.reset();
  }
  const Scores scores = score_test_rows(test, Predictor(fit.model, interval));
  fit.statistics.test_mae = scores.mae;
  fit.statistics.test_r2 = scores.r2;
  if (interval) fit.statistics.test_coverage = scores.coverage;
}

}  // namespace

void assess(Fit& fit, const Totals& totals, const SummarizedData& data, const FitRequest& request,
            Messages& messages) {
  const InferenceRequest& asked = request.inference;
  Model& model = fit.model;
  if (data.series) model.timeline = data.series->timeline;
  if (model.uncertainty && !model.schema.error_column)
    model.uncertainty->typical_weight = weight_far_from_one(totals);
  if (model.uncertainty && asked.sandwich) use_sandwich(fit, *data.rows, *asked.sandwich, messages);
  if (model.uncertainty && asked.correct_uncertainty) {
    fit.classical = model.uncertainty;
    asked.correct_uncertainty(model);
    const std::vector<double> errors = std_errors_of(model);
    for (std::size_t j = 0; j < errors.size(); ++j)
      fit.std_errors[j] = std::isnan(fit.std_errors[j]) ? NAN : errors[j];
  }
  test_whole_model(fit);
  if (data.rows == nullptr) return;
  check_independence(fit, *data.rows, data.is_small, request, messages);
  if (asked.wants_scores && fit.statistics.test_mse) {
    score_test_set(fit, data.test_file != nullptr ? *data.test_file : *data.rows, asked.interval);
  }
}

}  // namespace basisfit
