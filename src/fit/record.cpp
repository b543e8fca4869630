#include "fit/record.h"

#include <fmt/format.h>

#include <cmath>

#include <fmt/ranges.h>
#include <algorithm>
#include "basis/kinds/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

std::vector<FitRecord::Statistic> listed_statistics(const Fit& fit, const FitRequest& request) {
  const Statistics& s = fit.statistics;
  const auto root = [](std::optional<Wide> mean_square) {
    return mean_square ? std::optional(std::sqrt(*mean_square)) : std::nullopt;
  };
  std::optional<Wide> swept;
  if (!request.sweep.values.empty()) swept = request.sweep.values[fit.basis];
  const std::initializer_list<std::pair<std::string_view, std::optional<Wide>>> all{
      {"rows", s.rows},
      {"rows_dropped", s.rows_dropped},
      {"terms", s.terms},
      {"nonzero", s.nonzero},
      {"df", s.df},
      {"lambda",
       fit.model.basis.has_priors() && !request.objective.is_penalized() ? NAN : s.lambda},
      {"rss", s.rss},
      {"mse", s.mse},
      {"rmse", std::sqrt(s.mse)},
      {"r2", s.r2},
      {"adj_r2", s.adj_r2},
      {"sigma", s.sigma},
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
      {"noise_sd", s.noise_sd},
      {"prior_scale", s.prior_scale},
      {"log_evidence", s.log_evidence},
      {swept ? interned(request.sweep.key) : "", swept},
      {"f_p_value", s.f_p_value},
      {"cv_rmse", root(s.cv_mse)},
      {"loo_rmse", root(s.loo_mse)},
      {"test_rmse", root(s.test_mse)},
      {"test_mae", s.test_mae},
      {"test_r2", s.test_r2},
      {"test_coverage", s.test_coverage},
      {"autocorrelation", s.autocorrelation},
      {"r2_within", s.r2_within},
      {"chi2", s.chi2},
      {"chi2_p_value", s.chi2_p_value},
      {"loss", s.loss},
      {"cv_loss", s.cv_loss},
      {"test_loss", s.test_loss},
      {"deviance", s.deviance},
      {"null_deviance", s.null_deviance},
      {"dispersion", s.dispersion},
      {"auc", s.auc},
      {"cv_auc", s.cv_auc},
      {"test_auc", s.test_auc},
      {"cv_mae", s.cv_mae},
      {"naive_rmse", s.naive_rmse},
      {"first_stage_f", s.first_stage_f},
      {"overid_p_value", s.overid_p_value}};
  std::vector<FitRecord::Statistic> present;
  present.reserve(
      std::ranges::count_if(all, [](const auto& one) { return one.second.has_value(); }));
  for (const auto& [name, value] : all) {
    if (value) present.push_back({name, *value});
  }
  return present;
}

/// A part that came from --basis is written with the settings that its constants show. A list, such
/// as the centres, takes the place of their count unless it is known not to have been `asked` for.
std::string summand_of(const PartTerms& part, const Model& model, const Settings* asked) {
  const PartSpec& spec = model.basis.specs()[part.spec];
  std::string text = model.basis.name_of(part, model.schema);
  if (!spec.name.empty() || spec.is_linear()) return text;
  const std::vector<Setting>& settings = find_kind(spec.kind)->settings;
  const auto list = std::ranges::find_if(settings, [&](const Setting& setting) {
    return setting.shape == Setting::Shape::list && setting.has_flag &&
           (asked == nullptr || asked->contains(setting.key));
  });
  if (list != settings.end()) {
    text.insert(text.size() - 1,
                fmt::format(", {}=[{}]", list->key, fmt::join(spec.constants.at(list->key), ", ")));
  }
  for (const Setting& setting : settings) {
    if (setting.shape == Setting::Shape::list) continue;
    std::optional<double> value = spec.constants.number(setting.key);
    if (!value && setting.key == "count" && list == settings.end()) value = part.count;
    if (value && (setting.shape != Setting::Shape::toggle || *value == 0))
      text.insert(text.size() - 1, fmt::format(", {}={}", setting.key, *value));
  }
  return text;
}

std::string formula_of(const Model& model, const BasisRequest* basis) {
  const Settings* asked =
      basis != nullptr && !basis->parts.empty() ? &basis->parts.front().settings : nullptr;
  std::string formula;
  const auto add = [&](const std::string& summand) {
    formula.append(formula.empty() ? "" : " + ").append(summand);
  };
  for (const PartTerms& part : model.basis.boundaries()) {
    if (!model.basis.specs()[part.spec].is_absorbed()) add(summand_of(part, model, asked));
  }
  if (offset_input(model.schema)) add(model.schema.inputs.back().name);
  return formula;
}

}  // namespace

FitRecord record_of(const Fit& fit, const FitRequest& request, const BasisRequest* basis) {
  const Objective& objective = request.objective;
  const bool has_priors = fit.model.basis.has_priors();
  FitRecord record;
  if (request.inference.wants_parts) {
    record.formula = formula_of(fit.model, basis);
    record.flags = request.flags;
  }
  record.solver = has_priors && !objective.is_penalized() ? "reml" : objective.penalty->name();
  if (objective.has_inference()) {
    record.errors =
        has_priors || objective.prior ? FitRecord::Errors::posterior : FitRecord::Errors::sampling;
    record.std_errors = fit.std_errors;
  }
  record.statistics = listed_statistics(fit, request);
  return record;
}

}  // namespace basisfit
