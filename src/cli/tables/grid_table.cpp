#include "cli/tables/grid_table.h"

#include "cli/flags/grid_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "cli/tables/prediction_table.h"
#include "model/predict/ahead.h"
#include "model/predict/predictions.h"

namespace basisfit {
namespace {

/// The points of one model, and how each is told in a row.
struct PointSource {
  std::size_t size;
  std::function<Points(std::size_t first, std::size_t count)> points;
  std::function<void(RowBatch&, const double* inputs, std::size_t number)> add_cells;
};

void write_points(Output& output, const TableStyle& style, const Predictors& predictors,
                  const std::vector<std::string>& names, const std::string& flag,
                  std::span<const RowStatistics> statistics,
                  const std::function<PointSource(const Model&)>& source_for) {
  constexpr std::size_t kPointsAtOnce = 512;
  const ModelSet& models = predictors.models();
  std::vector<std::string> own{"prediction"};
  if (predictors.interval()) own.insert(own.end(), {"lower", "upper"});
  const RowStatistics& fullest = *std::ranges::max_element(
      statistics, {}, [](const RowStatistics& one) { return one.names.size(); });
  own.insert(own.end(), fullest.names.begin(), fullest.names.end());
  TableWriter table = table_of_fits(output, style, models.names, header_beside(names, own));
  write_each_fit(table, models.names, [&](std::size_t fit, const FitRowsOut& out) {
    if (predictors[fit] == nullptr) return;
    const PointSource source = source_for(*models.models[fit]);
    std::size_t done = 0;
    const auto next = [&]() -> std::optional<Points> {
      if (done == source.size) return {};
      const std::size_t count = std::min(kPointsAtOnce, source.size - done);
      return source.points(std::exchange(done, done + count), count);
    };
    const auto write = [&](const Points& points, const PredictedBatch& predicted) {
      RowBatch rows = out.batch();
      for (std::size_t k = 0; k < points.size(); ++k) {
        source.add_cells(rows, points[k], done - points.size() + k);
        const Prediction shown = predicted.predictions[k].as_reported();
        rows.number(shown.value);
        if (predictors.interval()) rows.number(shown.lower).number(shown.upper);
        for (arma::uword j = 0; j < predicted.statistics.n_cols; ++j)
          rows.number(predicted.statistics(k, j));
        rows.end_row();
      }
      out.write(std::move(rows));
    };
    predict_points(*predictors[fit], statistics[fit], flag, next, write);
  });
}

}  // namespace

void write_grid(Output& output, const Arguments& arguments, const Predictors& predictors,
                std::span<const RowStatistics> statistics) {
  const InputGrid of_first(arguments, predictors.models().first());
  const std::vector<std::size_t> inputs = of_first.inputs();
  write_points(output, table_style(arguments), predictors, of_first.names(), "--grid", statistics,
               [&](const Model& model) -> PointSource {
                 const auto grid = std::make_shared<InputGrid>(arguments, model);
                 return {grid->size(), std::bind_front(&InputGrid::points, grid),
                         [&](RowBatch& row, const double* point, std::size_t) {
                           add_values(row, model.schema, inputs, point);
                         }};
               });
}

void write_ahead(Output& output, const TableStyle& style, const Predictors& predictors,
                 std::size_t steps, std::span<const RowStatistics> statistics) {
  const Model& first = predictors.models().first();
  require_known_inputs(first, steps);
  const Input time = time_input(first);
  std::vector<std::string> names = Ahead(first, 1).series().front().empty()
                                       ? std::vector<std::string>()
                                       : first.schema.series_columns;
  names.push_back(time.name);
  write_points(output, style, predictors, names, "--ahead", statistics,
               [&](const Model& model) -> PointSource {
                 const auto ahead = std::make_shared<Ahead>(model, steps);
                 return {ahead->times().size(), std::bind_front(&Ahead::points, ahead),
                         [&, ahead](RowBatch& row, const double*, std::size_t k) {
                           for (const std::string& name : values_of(ahead->series()[k / steps]))
                             row.text(name);
                           add_value(row, time, ahead->times()[k], model.timeline->utc_offset);
                         }};
               });
}

}  // namespace basisfit
