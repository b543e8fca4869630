#include "cli/tables/statistics_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "basis/kinds/list.h"
#include "cli/tables/each_table.h"
#include "support/text.h"

namespace basisfit {
namespace {

bool is_setting(const std::string& name) {
  return std::ranges::any_of(all_kinds(), [&](const BasisKind& kind) {
    return std::ranges::count(kind.settings, name, &Setting::key) > 0;
  });
}

bool is_main(const FitRecord::Statistic& statistic, const FitRecord& record, const Loss& loss) {
  static const std::set<std::string> of_losses{"rows",      "loss",          "cv_loss",
                                               "test_loss", "auc",           "cv_auc",
                                               "test_auc",  "test_coverage", "autocorrelation"};
  static const std::set<std::string> always{
      "rows",    "rmse",         "r2",         "noise_sd",      "prior_scale",     "log_evidence",
      "cv_rmse", "loo_rmse",     "test_rmse",  "test_coverage", "autocorrelation", "r2_within",
      "chi2",    "chi2_p_value", "naive_rmse", "first_stage_f", "overid_p_value"};
  const std::string name(statistic.name);
  if (std::isnan(statistic.value)) return false;
  if (is_setting(name)) return true;  // The value that a sweep chose.
  if (name == "rows_dropped") return statistic.value > 0;
  if (name == "dispersion") return statistic.value != 1;
  const bool is_usual = (loss.is_gaussian() ? always : of_losses).contains(name);
  if (record.solver == "ols")
    return is_usual || (loss.is_gaussian() ? name == "adj_r2" || name == "sigma" : name == "aic");
  return is_usual || name == "df" ||
         (record.solver != "reml" && (name == "nonzero" || name == "lambda"));
}

/// What the numbers at a terminal are.
std::string small_print(const Model& model) {
  std::string text;
  const FitRecord::Errors errors = model.record.value().errors;
  if (model.uncertainty && errors != FitRecord::Errors::none) {
    std::string kind = errors == FitRecord::Errors::posterior ? "the posterior's" : "classical";
    if (model.schema.error_column)
      kind = "from the known errors in " + in_quotes(*model.schema.error_column);
    text += fmt::format("Standard errors: {}.\n",
                        model.uncertainty->name.empty() ? kind : escaped(model.uncertainty->name));
  }
  const Link link = model.schema.loss->link();
  if (link != Link::identity) {
    text += fmt::format("Weights are in {}: 0.1 is about 10% more{}.\n",
                        escaped(fitted_scale(model.schema)), link == Link::logit ? " odds" : "");
  }
  if (model.schema.log_target) {
    text += fmt::format("Weights and errors are in logarithms of {}: 0.1 is about 10%.\n",
                        in_quotes(model.schema.target));
  }
  return text.empty() ? text : "\n" + text;
}

ModelSink statistics_of(Output& output, const TableStyle& style, const ModelSet& models,
                        bool main_only) {
  if (!models.first().record)
    throw Error(
        "this model does not record its statistics",
        "it was saved by an earlier release; fit it again, or use basisfit predict --print stats");
  return table_of_models(output, style, models.names, {"statistic", "value"},
                         [main_only](const Model& model, const FitRowsOut& out) {
                           RowBatch rows = out.batch();
                           const FitRecord record = model.record.value_or(FitRecord());
                           for (const FitRecord::Statistic& statistic : record.statistics) {
                             if (!main_only || is_main(statistic, record, *model.schema.loss))
                               rows.text(statistic.name).wide_number(statistic.value).end_row();
                           }
                           out.write(std::move(rows));
                         });
}

ModelSink start_statistics(Output& output, const TableStyle& style, const FinishedFits& results) {
  return statistics_of(output, style, results.models, false);
}

}  // namespace

void write_main_statistics(Output& output, const TableStyle& style, const ModelSet& models) {
  pour(models, statistics_of(output, style, models, true));
  output.write(small_print(models.first()));
}

FitTable statistics_table() {
  return {.name = "stats",
          .help = "The statistics",
          .write = write_from_start<start_statistics>,
          .start = start_statistics};
}

}  // namespace basisfit
