#include "cli/tables/inputs_table.h"

#include <algorithm>
#include <numeric>
#include "cli/tables/each_table.h"
#include "cli/tables/list.h"
#include "model/explain/contributions.h"
#include "model/explain/part_tests.h"

namespace basisfit {

std::size_t write_inputs(Output& output, const TableStyle& style, const ModelSet& models,
                         std::size_t most) {
  require_term_means(models.first());
  write_each_model(
      output, style, models, {"input", "parts", "df", "importance", "f", "p_value"},
      [&](const Model& model, const FitRowsOut& out) {
        const std::vector<InputParts> inputs = parts_by_input(model);
        const std::vector<double> importance = importance_of(model, inputs);
        const std::vector<WaldTest> tests = test_inputs(model, inputs);
        std::vector<std::size_t> order(inputs.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(),
                                 [&](std::size_t k) { return std::fmin(importance[k], HUGE_VAL); });
        order.resize(std::min(order.size(), most));

        const std::vector<PartTerms> parts = model.basis.boundaries();
        RowBatch rows = out.batch();
        for (const std::size_t k : order) {
          double df = 0;
          for (const std::size_t part : inputs[k].parts) {
            const auto is_within = [&](std::size_t term) {
              return term - parts[part].first < parts[part].count;
            };
            const auto count = static_cast<double>(parts[part].count);
            df += model.parts[part].df *
                  (count -
                   static_cast<double>(std::ranges::count_if(inputs[k].foreign_terms, is_within))) /
                  count;
          }
          rows.text(inputs[k].column)
              .number(static_cast<double>(inputs[k].parts.size()))
              .number(df);
          rows.number(importance[k]).number(tests[k].f).number(tests[k].p_value).end_row();
        }
        out.write(std::move(rows));
      });
  return std::max(parts_by_input(models.first()).size(), most) - most;
}

FitTable inputs_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFits& results) {
    write_inputs(output, style, results.models, SIZE_MAX);
  };
  return {.name = "inputs",
          .help = "How much each input matters, the most important first",
          .write = write,
          .needs_parts = true,
          .shows_errors = true};
}

}  // namespace basisfit
