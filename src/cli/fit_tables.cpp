#include "cli/fit_tables.h"

#include "model/distributions.h"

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
  if (!request.sweep.values.empty()) swept = request.sweep.values[fit.track];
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

bool has_inference(const Objective& objective) {
  return objective.has_gaussian_prior() || (!objective.is_penalized() && !objective.nonnegative);
}

void write_weights(Output& output, const TableStyle& style, const FitRequest& request,
                   const Fit& fit, const WeightsStyle& weights_style) {
  const Model& model = fit.model;
  const bool has_errors = has_inference(request.objective);
  const bool has_tests = has_errors && !request.objective.prior;
  std::vector<std::string> header{"term", "weight"};
  if (has_errors) header.emplace_back("std_error");
  if (has_tests) header.insert(header.end(), {"t", "p_value"});
  if (has_errors) header.insert(header.end(), {"lower", "upper"});
  const auto& uncertainty = model.uncertainty;
  const double reach =
      has_errors && uncertainty ? critical_value(weights_style.level, uncertainty->freedom) : NAN;

  TableWriter table(output, header, style);
  RowBatch rows = table.batch();
  const std::vector<std::string> names = model.basis.names(model.schema);
  for (std::size_t j = model.intercept == Intercept::none ? 1 : 0; j < model.weights.size(); ++j) {
    const double weight = model.weights[j];
    if (weights_style.only_nonzero && weight == 0 && j > 0) continue;
    rows.text(j == 0 ? kInterceptName : names[j - 1]).number(weight);
    if (has_errors) {
      const double error = fit.std_errors[j];
      const double t = error > 0 ? weight / error : NAN;
      rows.number(error);
      if (has_tests)
        rows.number(t).number(uncertainty ? two_sided_p(t, *uncertainty->freedom) : NAN);
      rows.number(weight - reach * error).number(weight + reach * error);
    }
    rows.end_row();
  }
  table.write(std::move(rows));
  table.finish();
}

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

}  // namespace basisfit
