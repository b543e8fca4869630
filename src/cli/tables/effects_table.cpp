#include "cli/flags/output_flags.h"
#include "cli/tables/list.h"
#include "cli/tables/prediction_table.h"
#include "model/effects.h"

namespace basisfit {
namespace {

void write_effects(Output& output, const TableStyle& style, const FinishedFit& results) {
  const Model& model = results.fit.model;
  const Contributions contributions(model);
  const std::vector<Effect> effects =
      effects_of(model, contributions, level_from(results.arguments));
  TableWriter table(output, {"part", "input", "value", "effect", "lower", "upper"}, style);
  for (const Effect& effect : effects) {
    const Input& input = model.schema.inputs[effect.input];
    RowBatch rows = table.batch();
    for (std::size_t k = 0; k < effect.values.size(); ++k) {
      rows.text(contributions.parts()[effect.part].spec.name).text(input.name);
      add_value(rows, input, effect.values[k]);
      rows.number(effect.effects[k]).number(effect.lower[k]).number(effect.upper[k]).end_row();
    }
    table.write(std::move(rows));
  }
  table.finish();
}

}  // namespace

FitTable effects_table() {
  return {.name = "effects",
          .help = "Each part's curve, or the effect of each level",
          .write = write_effects,
          .needs_parts = true,
          .shows_errors = true};
}

}  // namespace basisfit
