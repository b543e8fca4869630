#include <algorithm>

#include "cli/tables/each_table.h"
#include "model/covariance_root.h"

namespace basisfit {
namespace {

void require_covariance(const FinishedFits& results) {
  if (results.models.any_of(
          [&](const Model& model) { return !results.models.has_first_terms(model); })) {
    throw UsageError("--print covariance and --save-covariance need the same terms in every fit",
                     "give --terms, or one --degree or --count; a smooth needs its count");
  }
  if (results.models.any_of([](const Model& model) { return model.uncertainty.has_value(); }))
    return;
  throw UsageError("--print covariance and --save-covariance: this fit has none",
                   "it needs least squares with more rows than terms, or Gaussian priors");
}

void write_covariance(Output& output, const TableStyle& style, const FinishedFits& results) {
  const std::vector<std::string> names = results.models.first().printed_names();
  std::vector<std::string> header{"term"};
  header.insert(header.end(), names.begin(), names.end());
  write_each_model(
      output, style, results.models, header, [&](const Model& model, const FitRowsOut& out) {
        if (!model.uncertainty || names.empty()) return;
        const std::size_t first = model.first_printed(), end = model.weights.size();
        const arma::mat covariance = printed_covariance(model, first).covariance();
        const std::vector<double> errors = model.record && !model.record->std_errors.empty()
                                               ? model.record->std_errors
                                               : std_errors_of(model);
        for (std::size_t i = first; i < end; ++i) {
          RowBatch row = out.batch();
          row.text(names[i - first]);
          for (std::size_t j = first; j < end; ++j)
            row.number(std::isnan(errors[i] + errors[j]) ? NAN : covariance(j - first, i - first));
          row.end_row();
          out.write(std::move(row));
        }
      });
}

}  // namespace

FitTable covariance_table() {
  return {.name = "covariance",
          .help = "The covariance of the weights",
          .write = write_covariance,
          .shows_errors = true,
          .check = require_covariance};
}

}  // namespace basisfit
