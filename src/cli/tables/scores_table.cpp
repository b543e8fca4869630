#include "cli/tables/scores_table.h"

#include <fmt/format.h>

#include <map>

#include "cli/tables/each_table.h"
#include "model/predict/scores.h"
#include "support/text.h"

namespace basisfit {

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
    if (scores.loss) all.push_back({"loss", *scores.loss});
    if (scores.auc) all.push_back({"auc", *scores.auc});
    all.insert(all.end(), {{"bias", scores.bias}, {"mape", scores.mape}});
    RowBatch rows = out.batch();
    for (const auto& [name, value] : all) rows.text(name).wide_number(value).end_row();
    out.write(std::move(rows));
  });
}

}  // namespace basisfit
