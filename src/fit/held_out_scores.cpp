#include "fit/held_out_scores.h"

#include <fmt/format.h>
#include "model/predict/scores.h"
#include "select/naive.h"
#include "support/messages.h"
#include "support/option.h"

namespace basisfit {

void add_held_out_scores(Fit& fit, Validation& validation, const SummarizedData& data,
                         bool keeps_rows) {
  std::optional<NaiveForecasts> naive;
  if (data.series) naive.emplace(data.view->rows.with_own_weights(), data.series->timeline);
  ScoreSums sums;
  // For the last value, and for the last season.
  std::array<std::map<double, LeadErrors>, 2> errors;
  std::array<Wide, 2> naive_squares{};
  Wide naive_weight = 0;
  validation.predict(fit.statistics.lambda, [&](const HeldOutRow& held) {
    sums.add(held.batch, held.row, 0, held.prediction);
    if (keeps_rows)
      fit.held_out[{interned(held.batch.block->file), held.batch.block->line(held.row)}] = {
          held.prediction.value, held.lead, held.fold};
    if (!naive) return;
    const Wide weight = held.batch.weight(held.row), response = held.batch.response(held.row);
    const std::array<double, 2> guesses = naive->of(held);
    if (!std::isnan(guesses[0])) naive_weight += weight;
    for (std::size_t k = 0; k < 2; ++k) {
      const Wide squares = weight * std::pow(response - guesses[k], 2);
      if (!std::isnan(squares)) naive_squares[k] += squares;
      if (!keeps_rows) continue;
      const double step = data.series->timeline.step_length();
      errors[k][step > 0 ? std::max(std::round(held.lead / step), 1.0) : 1] +=
          {weight,
           weight *
               std::pow(response - mean_at(held.batch.schema->loss->link(), held.prediction.fitted),
                        2),
           squares};
    }
  });
  const Scores scores = sums.scores();
  fit.statistics.cv_mae = std::isinf(fit.statistics.cv_mse.value_or(0)) ? HUGE_VAL : scores.mae;
  fit.statistics.cv_auc = scores.auc;
  const std::size_t better = naive_squares[1] < naive_squares[0] ? 1 : 0;
  if (naive_weight > 0) fit.statistics.naive_rmse = std::sqrt(naive_squares[better] / naive_weight);
  if (std::sqrt(fit.statistics.cv_mse.value_or(0)) >
          1.1 * fit.statistics.naive_rmse.value_or(NAN) &&
      is_recursive(fit.model.schema)) {
    const bool mixes_series = data.series->timeline.past.size() > 1 && !fit.model.schema.log_target;
    note(fmt::format("in the backtest, repeating the past does better than this model{}",
                     mixes_series ? fmt::format("; for series of different sizes, try {} or {}",
                                                option::kLogTarget, option::kBy)
                                  : ""));
  }
  fit.by_lead = std::move(errors[better]);
}

}  // namespace basisfit
