#include "cli/tables/model_use_tables.h"

#include <fmt/format.h>

#include <map>

#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "model/explain/inverse.h"
#include "model/predict/scores.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

void write_grid(Output& output, const Arguments& arguments, const Predictors& predictors,
                std::span<const RowStatistics> statistics) {
  constexpr std::size_t kPointsAtOnce = 512;
  const ModelSet& models = predictors.models();
  const std::vector<std::size_t> inputs = Grid(arguments, models.first()).inputs();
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
    const Grid grid(arguments, model);
    std::size_t done = 0;
    const auto next = [&]() -> std::optional<Points> {
      if (done == grid.size()) return {};
      const std::size_t count = std::min(kPointsAtOnce, grid.size() - done);
      return grid.points(std::exchange(done, done + count), count);
    };
    const auto write = [&](const Points& points, const PredictedBatch& predicted) {
      RowBatch rows = out.batch();
      for (std::size_t k = 0; k < points.size(); ++k) {
        for (const std::size_t j : inputs) add_value(rows, model.schema.inputs[j], points[k][j]);
        rows.number(predicted.predictions[k].value);
        if (predictors.interval())
          rows.number(predicted.predictions[k].lower).number(predicted.predictions[k].upper);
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

void write_scores(Output& output, const TableStyle& style, const Predictors& predictors,
                  const Dataset& dataset) {
  const FitNames& names = predictors.models().names;
  if (std::ranges::none_of(dataset.field_map().targets, &std::optional<std::size_t>::has_value)) {
    throw Error(
        fmt::format("{}: there is no column {}, which --print stats compares the predictions with",
                    dataset.table().name(), in_quotes(dataset.schema().target)));
  }
  std::vector<ScoreSums> totals(names.size());
  const auto collect = [&](const Batch& batch, std::span<const PredictedBatch> by_target,
                           std::span<const std::size_t> groups) -> Collect {
    std::map<std::size_t, ScoreSums> own;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t target = 0; target < by_target.size() && groups[row] < names.groups.size();
           ++target)
        own[groups[row] * by_target.size() + target].add(batch, row, target,
                                                         by_target[target].predictions[row]);
    }
    return [&totals, own = std::move(own)] {
      for (const auto& [fit, sums] : own) totals[fit] += sums;
    };
  };
  predict_rows(dataset, predictors, {}, {}, collect);
  TableWriter table = table_of_fits(output, style, names, {"statistic", "value"});
  write_each_fit(table, names, [&](std::size_t fit, const FitRowsOut& out) {
    const Scores scores = totals[fit].scores();
    if (scores.rows == 0 && !names.is_single()) return;
    std::vector<FitRecord::Statistic> all{{"rows", static_cast<Wide>(scores.rows)},
                                          {"mse", scores.mse},
                                          {"rmse", std::sqrt(scores.mse)},
                                          {"mae", scores.mae},
                                          {"r2", scores.r2}};
    if (predictors.interval()) all.push_back({"coverage", scores.coverage});
    RowBatch rows = out.batch();
    for (const auto& [name, value] : all) rows.text(name).wide_number(value).end_row();
    out.write(std::move(rows));
  });
}

void write_inverse(Output& output, const TableStyle& style, const Predictor& predictor,
                   const Dataset& dataset, const std::vector<std::string>& kept) {
  const Inverse inverse(predictor);
  const Input& input = predictor.model().schema.inputs.front();
  if (!dataset.field_map().target) {
    throw Error(fmt::format("{}: there is no column {}, from which --inverse finds {}",
                            dataset.table().name(), in_quotes(dataset.schema().target),
                            in_quotes(input.name)));
  }
  std::vector<std::string> own{"estimate"};
  if (predictor.interval()) own.insert(own.end(), {"lower", "upper"});
  TableWriter table(output, header_beside(kept, own), style);
  std::vector<Field> extra;
  extra.reserve(kept.size());
  for (const std::string& name : kept)
    extra.push_back({dataset.table().find(name), Reading::verbatim});
  std::map<std::string, std::uint64_t> doubts;
  const auto work = [&](const Batch& batch) -> Collect {
    arma::vec values(batch.rows()), errors(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row)
      std::tie(values[row], errors[row]) = std::pair(batch.target(row), batch.error(row));
    const std::vector<Inverse::Solution> solutions = inverse.solve(values, errors);
    RowBatch rows = table.batch();
    std::vector<const char*> own_doubts;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t field = dataset.field_map().fields.size(); field < batch.block->width;
           ++field)
        rows.copied(
            batch.block->texts[field][static_cast<std::size_t>(batch.block->row(row)[field])]);
      const auto& [estimate, lower, upper, count] = solutions[row];
      add_value(rows, input, estimate);
      if (predictor.interval()) {
        add_value(rows, input, lower);
        add_value(rows, input, upper);
      }
      rows.end_row();
      if (count == 0 && !std::isnan(values[row]))
        own_doubts.push_back(
            "without an estimate, as no input in the training range gives that value");
      if (count > 1) own_doubts.push_back("without an estimate, as several inputs give that value");
      if (count == 1 && predictor.interval() && std::isnan(lower + upper))
        own_doubts.push_back("without a bound, as the interval runs past the training range");
    }
    return [&, rows = std::move(rows), own_doubts]() mutable {
      table.write(std::move(rows));
      for (const char* doubt : own_doubts) ++doubts[doubt];
    };
  };
  dataset.scan({.work = work, .extra_fields = extra});
  for (const auto& [doubt, count] : doubts)
    warn(fmt::format("{}: {} {}", dataset.table().name(), counted(count, "row"), doubt));
  table.finish();
}

}  // namespace basisfit
