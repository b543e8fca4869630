#include <functional>

#include "cli/tables/list.h"
#include "cli/tables/prediction_table.h"

namespace basisfit {
namespace {

void require_least_squares(const FinishedFit& results) {
  kept_in_fit(results);
  if (!results.request.objective.is_penalized() && results.fit.model.uncertainty &&
      !results.fit.model.basis.has_priors())
    return;
  throw UsageError(
      "--print diagnostics and --save-diagnostics need plain least squares, with more "
      "rows than terms",
      "--print predictions gives the residuals of any fit");
}

void write_diagnostics(Output& output, const TableStyle& style, const FinishedFit& results) {
  write_predictions(output, style, results.predictor, rows_of(results), kept_in_fit(results),
                    influence_of(results.fit));
}

}  // namespace

FitTable diagnostics_table() {
  return {.name = "diagnostics",
          .help = "The predictions, and each row's influence",
          .write = write_diagnostics,
          .flags = {flag::kKeep},
          .needs_rows = true,
          .check = require_least_squares};
}

}  // namespace basisfit
