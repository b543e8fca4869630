#include "cli/tables/list.h"
#include "model/contributions.h"
#include "model/part_tests.h"

namespace basisfit {
namespace {

void write_parts(Output& output, const TableStyle& style, const FinishedFit& results) {
  const Model& model = results.fit.model;
  const Contributions contributions(model);
  const std::vector<WaldTest> tests = results.request.objective.is_penalized()
                                          ? std::vector<WaldTest>(model.parts.size())
                                          : test_parts(model);
  TableWriter table(output, {"part", "terms", "df", "importance", "f", "p_value"}, style);
  RowBatch rows = table.batch();
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const Contributions::Part& part = contributions.parts()[k];
    if (part.spec.is_absorbed()) continue;
    rows.text(part.spec.name).number(static_cast<double>(part.terms.count));
    rows.number(model.parts[k].df).number(model.parts[k].importance);
    rows.number(tests[k].f).number(tests[k].p_value).end_row();
  }
  table.write(std::move(rows));
  table.finish();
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
