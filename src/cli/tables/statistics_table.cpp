#include "cli/tables/statistics_table.h"

#include <cmath>
#include <optional>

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
  std::optional<Wide> swept;
  if (!request.sweep.values.empty()) swept = request.sweep.values[fit.basis];
  return {{"rows", s.rows, true},
          {"rows_dropped", s.rows_dropped, s.rows_dropped > 0},
          {"terms", s.terms},
          {"nonzero", s.nonzero, penalized},
          {"df", s.df, penalized},
          {"lambda", s.lambda, penalized},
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
          {"cv_mse", s.cv_mse, true},
          {"cv_se", s.cv_se, true},
          {"loo_mse", s.loo_mse, true},
          {"test_mse", s.test_mse, true},
          {"noise_sd", s.noise_sd, true},
          {"prior_scale", s.prior_scale, true},
          {"log_evidence", s.log_evidence, true},
          {request.sweep.key, swept, true}};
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
}

FitTable statistics_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFit& results) {
    write_statistics(output, style, results.request, results.fit, false);
  };
  return {.name = "stats", .help = "The statistics", .write = write};
}

}  // namespace basisfit
