#include <algorithm>

#include "cli/tables/list.h"
#include "cli/tables/prediction_table.h"

namespace basisfit {
namespace {

bool has_influence(const std::shared_ptr<const FitResults>& results) {
  return results && results->fit->model.uncertainty;
}

void require_influence(const FinishedFits& results) {
  kept_in_fit(results);
  if (results.models.first().record.value().errors != FitRecord::Errors::none &&
      !results.request->loss->quantile && std::ranges::any_of(results.fits->results, has_influence))
    return;
  throw UsageError(
      "--print diagnostics and --save-diagnostics need a fit that is linear in the target: least "
      "squares with more rows than terms, or Gaussian priors",
      "--print predictions gives the residuals of any fit");
}

void write_diagnostics(Output& output, const TableStyle& style, const FinishedFits& results) {
  std::vector<RowStatistics> influences;
  for (const auto& one : results.fits->results)
    influences.push_back(has_influence(one) ? influence_of(*one->fit) : RowStatistics());
  write_predictions(output, style, *results.predictors, rows_of(results), kept_in_fit(results),
                    influences);
}

}  // namespace

FitTable diagnostics_table() {
  return {.name = "diagnostics",
          .help = "The predictions, and each row's influence",
          .write = write_diagnostics,
          .flags = {flag::kKeep},
          .needs_rows = true,
          .check = require_influence};
}

}  // namespace basisfit
