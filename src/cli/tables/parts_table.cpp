#include "cli/tables/each_table.h"
#include "model/explain/contributions.h"
#include "model/explain/part_tests.h"

namespace basisfit {
namespace {

void write_parts(Output& output, const TableStyle& style, const FinishedFits& results) {
  const std::vector<std::string> header{"part", "terms",   "df",      "importance",
                                        "f",    "p_value", "prior_sd"};
  write_each_model(output, style, results.models, header,
                   [](const Model& model, const FitRowsOut& out) {
                     const Contributions contributions(model);
                     const std::vector<WaldTest> tests = test_parts(model);
                     RowBatch rows = out.batch();
                     for (std::size_t k = 0; k < model.parts.size(); ++k) {
                       const Contributions::Part& part = contributions.parts()[k];
                       if (part.spec.is_absorbed()) continue;
                       rows.text(part.spec.name).number(static_cast<double>(part.terms.count));
                       rows.number(model.parts[k].df).number(model.parts[k].importance);
                       rows.number(tests[k].f)
                           .number(tests[k].p_value)
                           .number(model.parts[k].prior_sd)
                           .end_row();
                     }
                     out.write(std::move(rows));
                   });
}

}  // namespace

FitTable parts_table() {
  return {.name = "parts",
          .help = "How much each part matters, and its test",
          .write = write_parts,
          .needs_parts = true,
          .shows_errors = true};
}

}  // namespace basisfit
