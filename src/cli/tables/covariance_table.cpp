#include <cmath>

#include "cli/tables/list.h"
#include "model/covariance_root.h"

namespace basisfit {
namespace {

void require_covariance(const FinishedFit& results) {
  if (results.fit.model.uncertainty) return;
  throw UsageError("--print covariance and --save-covariance: this fit has none",
                   "it needs least squares with more rows than terms, or --prior gaussian");
}

void write_covariance(Output& output, const TableStyle& style, const FinishedFit& results) {
  const Model& model = results.fit.model;
  const std::size_t first = model.first_printed();
  const arma::mat covariance =
      printed_covariance(model)
          .of(arma::regspace<arma::uvec>(first, 1, model.weights.size() - 1))
          .covariance();
  std::vector<std::string> names = model.basis.names(model.schema);
  names.insert(names.begin(), kInterceptName);
  std::vector<std::string> header{"term"};
  header.insert(header.end(), names.begin() + first, names.end());
  const auto is_defined = [&](std::size_t j) { return !std::isnan(results.fit.std_errors[j]); };

  TableWriter table(output, std::move(header), style);
  for (std::size_t i = first; i < names.size(); ++i) {
    RowBatch row = table.batch();
    row.text(names[i]);
    for (std::size_t j = first; j < names.size(); ++j) {
      row.number(is_defined(i) && is_defined(j) ? covariance(j - first, i - first) : NAN);
    }
    row.end_row();
    table.write(std::move(row));
  }
  table.finish();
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
