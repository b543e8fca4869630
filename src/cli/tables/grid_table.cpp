#include "cli/tables/grid_table.h"

#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"

namespace basisfit {

void write_grid(Output& output, const Arguments& arguments, const Predictors& predictors,
                std::span<const RowStatistics> statistics) {
  constexpr std::size_t kPointsAtOnce = 512;
  const ModelSet& models = predictors.models();
  const std::vector<std::size_t> inputs = InputGrid(arguments, models.first()).inputs();
  std::vector<std::string> names, own{"prediction"};
  names.reserve(inputs.size());
  for (const std::size_t j : inputs) names.push_back(models.first().schema.inputs[j].column());
  if (predictors.interval()) own.insert(own.end(), {"lower", "upper"});
  const RowStatistics& fullest = *std::ranges::max_element(
      statistics, {}, [](const RowStatistics& one) { return one.names.size(); });
  own.insert(own.end(), fullest.names.begin(), fullest.names.end());
  TableWriter table =
      table_of_fits(output, table_style(arguments), models.names, header_beside(names, own));
  write_each_fit(table, models.names, [&](std::size_t fit, const FitRowsOut& out) {
    if (predictors[fit] == nullptr) return;
    const Model& model = *models.models[fit];
    const InputGrid grid(arguments, model);
    std::size_t done = 0;
    const auto next = [&]() -> std::optional<Points> {
      if (done == grid.size()) return {};
      const std::size_t count = std::min(kPointsAtOnce, grid.size() - done);
      return grid.points(std::exchange(done, done + count), count);
    };
    const auto write = [&](const Points& points, const PredictedBatch& predicted) {
      RowBatch rows = out.batch();
      for (std::size_t k = 0; k < points.size(); ++k) {
        for (const std::size_t j : inputs) {
          const Input& input = model.schema.inputs[j];
          add_value(rows, input, points[k][j],
                    input.utc_offset
                        ? points[k][offset_place(model.schema, j)]
                        : (arguments.has(flag::kAhead) ? model.timeline->utc_offset : 0));
        }
        const Prediction shown = predicted.predictions[k].as_reported();
        rows.number(shown.value);
        if (predictors.interval()) rows.number(shown.lower).number(shown.upper);
        for (arma::uword j = 0; j < predicted.statistics.n_cols; ++j)
          rows.number(predicted.statistics(k, j));
        rows.end_row();
      }
      out.write(std::move(rows));
    };
    predict_points(*predictors[fit], statistics[fit],
                   arguments.has(flag::kAhead) ? "--ahead" : "--grid", next, write);
  });
}

}  // namespace basisfit
