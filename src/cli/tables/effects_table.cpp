#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "cli/tables/prediction_table.h"
#include "dataset/encoder.h"
#include "model/explain/effects.h"

namespace basisfit {
namespace {

void write_effects(Output& output, const TableStyle& style, const FinishedFits& results) {
  const std::vector<std::string> header{"part", "input", "value", "effect", "lower", "upper"};
  write_each_model(
      output, style, results.models, header, [&](const Model& model, const FitRowsOut& out) {
        const Contributions contributions(model);
        for (const Effect& effect :
             effects_of(model, contributions, level_from(results.arguments), EffectsOf::parts)) {
          const Input& input = model.schema.inputs[effect.input];
          RowBatch rows = out.batch();
          for (std::size_t k = 0; k < effect.values.size(); ++k) {
            if (is_absent(model.schema, effect.input, effect.values[k])) continue;
            rows.text(contributions.parts()[effect.parts.front()].spec.name).text(input.name);
            add_value(rows, input, effect.values[k]);
            rows.number(effect.effects[k])
                .number(effect.lower[k])
                .number(effect.upper[k])
                .end_row();
          }
          out.write(std::move(rows));
        }
      });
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
