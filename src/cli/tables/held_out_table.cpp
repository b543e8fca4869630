#include "cli/tables/list.h"
#include "cli/tables/prediction_table.h"
#include "model/predict/predictions.h"

namespace basisfit {
namespace {

void write_held_out(Output& output, const TableStyle& style, const FinishedFits& results) {
  const Dataset& dataset = results.data->dataset();
  const FieldMap& fields = dataset.field_map();
  const std::vector<std::string>& targets = results.models.names.targets;
  const std::vector<std::string> kept = kept_in_fit(results);
  std::vector<std::string> own;
  for (const std::string& target : targets) {
    for (const std::string name : {"prediction", "residual", "fold", "lead"}) {
      if (name != "lead" || fields.time)
        own.push_back(targets.size() == 1 ? name : fmt::format("{}_{}", name, target));
    }
  }
  TableWriter table(output, header_beside(kept, own), style);
  const std::vector<Field> extra = kept_fields(dataset, kept);

  const auto format = [&](const Batch& batch, auto,
                          std::span<const std::size_t> groups) -> Collect {
    RowBatch rows = table.batch();
    std::vector<const HeldOutPrediction*> found(targets.size());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (groups[row] == results.models.names.groups.size()) continue;
      for (std::size_t k = 0; k < targets.size(); ++k) {
        const auto& fit = results.fits->results[groups[row] * targets.size() + k];
        found[k] = fit ? held_out_of(*fit->fit, *batch.block, row) : nullptr;
      }
      if (std::ranges::count(found, nullptr) == std::ssize(found)) continue;
      for (std::size_t k = 0; k < kept.size(); ++k)
        rows.copied(batch.block->text(row, fields.fields.size() + k));
      for (std::size_t k = 0; k < targets.size(); ++k) {
        const HeldOutPrediction held =
            found[k] != nullptr ? *found[k] : HeldOutPrediction{NAN, NAN, 0};
        rows.number(held.value).number(batch.target(row, k) - held.value);
        if (fields.fold) {
          rows.text(batch.block->text(row, *fields.fold));
        } else {
          rows.number(held.fold > 0 ? static_cast<double>(held.fold) : NAN);
        }
        if (fields.time) rows.number(held.lead);
      }
      rows.end_row();
    }
    return [&table, rows = std::move(rows)]() mutable { table.write(std::move(rows)); };
  };
  // It tells each row's group. What it says of its own predictions does not concern these.
  Messages().capture([&] { predict_rows(dataset, *results.predictors, extra, {}, format); });
  table.finish();
}

}  // namespace

FitTable held_out_table() {
  return {.name = "held-out",
          .help = "Each row's prediction by the fit that left it out",
          .write = write_held_out,
          .flags = {flag::kKeep},
          .needs_rows = true,
          .check = [](const FinishedFits& results) { kept_in_fit(results); }};
}

}  // namespace basisfit
