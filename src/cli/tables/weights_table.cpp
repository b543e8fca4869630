#include <cmath>

#include "cli/flags/output_flags.h"
#include "cli/tables/list.h"
#include "inference/weight_tests.h"

namespace basisfit {
namespace flag {
const Flag kNonzero{"--nonzero", "", "Leave out the weights that are 0"};
}  // namespace flag

namespace {

void write_weights(Output& output, const TableStyle& style, const FinishedFit& results) {
  const Fit& fit = results.fit;
  const Objective& objective = results.request.objective;
  const bool only_nonzero = results.arguments.has(flag::kNonzero);
  const Model& model = fit.model;
  const bool has_errors = objective.has_inference();
  const bool has_tests = has_errors && !objective.prior && !model.basis.has_priors();
  std::vector<std::string> header{"term", "weight"};
  if (has_errors) header.emplace_back("std_error");
  if (has_tests) header.insert(header.end(), {"t", "p_value"});
  if (has_errors) header.insert(header.end(), {"lower", "upper"});
  const std::vector<WeightTest> tests =
      has_errors ? test_weights(model, fit.std_errors, level_from(results.arguments))
                 : std::vector<WeightTest>();

  TableWriter table(output, header, style);
  RowBatch rows = table.batch();
  const std::vector<std::string> names = model.basis.names(model.schema);
  for (std::size_t j = model.first_printed(); j < model.weights.size(); ++j) {
    const double weight = model.weights[j];
    if (only_nonzero && weight == 0 && j > 0) continue;
    rows.text(j == 0 ? kInterceptName : names[j - 1]).number(weight);
    if (has_errors) rows.number(fit.std_errors[j]);
    if (has_tests) rows.number(tests[j].t).number(tests[j].p_value);
    if (has_errors) rows.number(tests[j].lower).number(tests[j].upper);
    rows.end_row();
  }
  table.write(std::move(rows));
  table.finish();
}

}  // namespace

FitTable weights_table() {
  return {.name = "weights",
          .help = "The weights",
          .write = write_weights,
          .flags = {flag::kNonzero},
          .shows_errors = true};
}

}  // namespace basisfit
