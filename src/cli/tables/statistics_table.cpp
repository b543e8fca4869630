#include "cli/tables/statistics_table.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "support/text.h"

namespace basisfit {
namespace {

struct Statistic {
  std::string name;
  std::optional<Wide> value;
  bool is_main = false;
};

std::vector<Statistic> listed_statistics(const FitRequest& request, const Fit& fit) {
  const Statistics& s = fit.statistics;
  const bool penalized = request.objective.is_penalized();
  const auto root = [](std::optional<Wide> mean_square) {
    return mean_square ? std::optional(std::sqrt(*mean_square)) : std::nullopt;
  };
  std::optional<Wide> swept;
  if (!request.sweep.values.empty()) swept = request.sweep.values[fit.basis];
  return {{"rows", s.rows, true},
          {"rows_dropped", s.rows_dropped, s.rows_dropped > 0},
          {"terms", s.terms},
          {"nonzero", s.nonzero, penalized},
          {"df", s.df, penalized || fit.model.basis.has_priors()},
          {"lambda", fit.model.basis.has_priors() ? NAN : s.lambda, penalized},
          {"rss", s.rss},
          {"mse", s.mse},
          {"rmse", std::sqrt(s.mse), true},
          {"r2", s.r2, true},
          {"adj_r2", s.adj_r2, !penalized},
          {"sigma", s.sigma, !penalized},
          {"sigma_ml", s.sigma_ml},
          {"log_likelihood", s.log_likelihood},
          {"aic", s.aic},
          {"bic", s.bic},
          {"objective", s.objective},
          {"optimality", s.optimality},
          {"f_statistic", s.f_statistic},
          {"cv_mse", s.cv_mse},
          {"cv_se", s.cv_se},
          {"loo_mse", s.loo_mse},
          {"test_mse", s.test_mse},
          {"noise_sd", s.noise_sd, true},
          {"prior_scale", s.prior_scale, true},
          {"log_evidence", s.log_evidence, true},
          {request.sweep.key, swept, true},
          {"f_p_value", s.f_p_value},
          {"cv_rmse", root(s.cv_mse), true},
          {"loo_rmse", root(s.loo_mse), true},
          {"test_rmse", root(s.test_mse), true},
          {"test_mae", s.test_mae},
          {"test_r2", s.test_r2},
          {"test_coverage", s.test_coverage, true},
          {"autocorrelation", s.autocorrelation, true},
          {"r2_within", s.r2_within, true},
          {"chi2", s.chi2, true},
          {"chi2_p_value", s.chi2_p_value, true}};
}

/// What the numbers at a terminal are.
std::string small_print(const FitRequest& request, const Model& model) {
  std::string text;
  if (model.uncertainty && request.objective.has_inference()) {
    std::string kind = request.objective.is_penalized() || model.basis.has_priors()
                           ? "the posterior's"
                           : "classical";
    if (model.schema.error_column)
      kind = "from the known errors in " + in_quotes(*model.schema.error_column);
    text += fmt::format("Standard errors: {}.\n",
                        model.uncertainty->name.empty() ? kind : escaped(model.uncertainty->name));
  }
  if (model.schema.log_target) {
    text += fmt::format("Weights and errors are in logarithms of {}: 0.1 is about 10%.\n",
                        in_quotes(model.schema.target));
  }
  return text.empty() ? text : "\n" + text;
}

}  // namespace

void write_statistics(Output& output, const TableStyle& style, const FitRequest& request,
                      const Fit& fit, bool main_only) {
  TableWriter table(output, {"statistic", "value"}, style);
  RowBatch rows = table.batch();
  for (const auto& [name, value, is_main] : listed_statistics(request, fit)) {
    if (value && (is_main || !main_only)) rows.text(name).wide_number(*value).end_row();
  }
  table.write(std::move(rows));
  table.finish();
  if (main_only) output.write(small_print(request, fit.model));
}

FitTable statistics_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFit& results) {
    write_statistics(output, style, results.request, results.fit, false);
  };
  return {.name = "stats", .help = "The statistics", .write = write};
}

}  // namespace basisfit
