#include "cli/tables/average_table.h"

#include "cli/tables/each_table.h"
#include "model/predict/predictions.h"

namespace basisfit {
namespace {

struct WeightedSum {
  Wide sum = 0, weight = 0;
};

}  // namespace

void write_average(Output& output, const TableStyle& style, const Predictors& predictors,
                   const Dataset& dataset, std::span<const RowStatistics> slopes) {
  const FitNames& names = predictors.models().names;
  std::vector<WeightedSum> totals(names.size());
  const auto collect = [&](const Batch& batch, std::span<const PredictedBatch> by_target,
                           std::span<const std::size_t> groups) -> Collect {
    std::map<std::size_t, WeightedSum> own;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t target = 0; target < by_target.size() && groups[row] < names.groups.size();
           ++target) {
        const auto& [predictions, statistics] = by_target[target];
        const double prediction = predictions[row].as_reported().value;
        if (std::isnan(prediction + batch.weight(row))) continue;
        WeightedSum& sum = own[groups[row] * by_target.size() + target];
        sum.sum += Wide{batch.weight(row)} * (slopes.empty() ? prediction : statistics(row, 0));
        sum.weight += batch.weight(row);
      }
    }
    return [&totals, own = std::move(own)] {
      for (const auto& [fit, more] : own)
        totals[fit] = {totals[fit].sum + more.sum, totals[fit].weight + more.weight};
    };
  };
  predict_rows(dataset, predictors, {}, slopes, collect);
  TableWriter table =
      table_of_fits(output, style, names, {slopes.empty() ? "prediction" : "derivative"});
  write_each_fit(table, names, [&](std::size_t fit, const FitRowsOut& out) {
    if (totals[fit].weight == 0 && !names.is_single()) return;
    RowBatch row = out.batch();
    row.number(static_cast<double>(totals[fit].sum / totals[fit].weight)).end_row();
    out.write(std::move(row));
  });
}

}  // namespace basisfit
