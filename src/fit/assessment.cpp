#include "fit/assessment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "inference/autocorrelation.h"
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

/// The flags that would mend what this request takes the rows to be independent for.
std::vector<std::string> remedies_for_correlation(const FitRequest& request, const Dataset& rows,
                                                  const Basis& basis) {
  const InferenceRequest& asked = request.inference;
  const bool is_series = rows.rules().time_column.has_value();
  const auto is = [&](Interval::Of of) { return asked.interval && asked.interval->of == of; };
  const bool allows_for_it = asked.sandwich && asked.sandwich->kind != SandwichRequest::Kind::white;
  const bool has_errors = request.objective.has_inference() && !allows_for_it &&
                          (asked.shows_errors || is(Interval::Of::confidence));
  const bool may_use_hac =
      !request.objective.is_penalized() && !rows.rules().error_column && !basis.has_priors();
  std::vector<std::string> remedies;
  if (rows.rules().folds > 1) remedies.emplace_back("a backtest in place of random folds");
  if (has_errors && may_use_hac) remedies.emplace_back("--se hac for standard errors");
  if (is(Interval::Of::prediction) ||
      (has_errors && !may_use_hac && !is(Interval::Of::conformal)) ||
      (is(Interval::Of::conformal) && !is_series && !rows.rules().fold_column)) {
    remedies.emplace_back("--interval conformal for intervals");
  }
  return remedies;
}

void check_independence(Fit& fit, const Dataset& rows, bool is_small, const FitRequest& request,
                        Messages& messages) {
  constexpr std::uint64_t kFewestRows = 50;
  constexpr double kLeastCorrelation = 0.3, kLeastStandardErrors = 3.5;
  Statistics& statistics = fit.statistics;
  const std::vector<std::string> remedies =
      remedies_for_correlation(request, rows, fit.model.basis);
  // What a nearly exact fit leaves is rounding error, whose pattern means nothing.
  const bool may_warn =
      !remedies.empty() && statistics.rows >= kFewestRows && statistics.r2 < 1 - 1e-12;
  const bool is_series = rows.rules().time_column.has_value();
  std::optional<std::size_t> sorted_by;
  if (!is_series && may_warn && is_small) sorted_by = sorting_input(rows);
  if (!sorted_by && !(is_series && (may_warn || request.inference.wants_scores))) return;

  const double correlation = residual_autocorrelation(rows, fit.model);
  if (is_series) statistics.autocorrelation = correlation;
  if (std::isnan(correlation) && statistics.rss > 0) {
    messages.note("the residuals' autocorrelation is not checked: sort the rows by time for that");
  }
  const double plain = kLeastStandardErrors / std::sqrt(static_cast<double>(statistics.rows));
  if (!may_warn || !(correlation > std::max(kLeastCorrelation, plain))) return;
  const std::string advice = fmt::format("{}", fmt::join(remedies, ", and "));
  if (!sorted_by) {
    return messages.warn(fmt::format(
        "successive residuals are correlated ({:.2f}), so the error bars are too narrow; use {}",
        correlation, advice));
  }
  const std::string& name = rows.schema().inputs[*sorted_by].name;
  messages.warn(fmt::format(
      "the residuals are correlated along {} ({:.2f}): the model may miss a curve, such as --basis "
      "spline can follow. If the rows are a series, add --time {}, with {}",
      in_quotes(name), correlation, shell_word(name), advice));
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
  if (model.uncertainty && asked.restate) {
    fit.classical = model.uncertainty;
    asked.restate(model);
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
