#include "fit/series/series_terms.h"

#include "dataset/history.h"
#include "fit/side_by_side.h"
#include "formula/variables.h"
#include "select/backtest.h"

namespace basisfit {
namespace {

constexpr double kYear = 365.25;

/// How many rows have a target and all its lags up to `reach`, of those that have the target.
std::pair<double, double> rows_with_lags(const Dataset& rows, std::int64_t reach,
                                         Timeline& timeline) {
  Schema schema = rows.schema();
  const std::size_t time = rows.field_map().time.value();
  schema.time = {rows.field_map().names[time], rows.field_map().fields[time].reading};
  schema.inputs.assign(1, {});
  schema.inputs.front().lag = {schema.target, 1, reach};
  double complete = 0, all = 0;
  Attempt().run([&] {  // Its times may repeat, or have no common step.
    const Dataset lagged(rows.table(), schema, with_history(rows.rules(), rows.table(), schema));
    const RowCounts counts = lagged.scan(
        {.work = [](const Batch&) { return Collect(); }, .cells = Pass::Cells::as_read});
    const History& history = *lagged.rules().history;
    const auto groups = static_cast<double>(history.groups().size());
    complete = static_cast<double>(counts.training) / groups;
    all = complete + static_cast<double>(counts.without_lags) / groups;
    timeline = history.timeline(0);
  });
  return {complete, all};
}

std::vector<std::string> seasons_of(const Timeline& timeline, double span,
                                    const std::string& time) {
  const double step = timeline.step_length();
  std::vector<std::string> seasons;
  if (step < 1 && span >= 2) seasons.push_back(fmt::format("shrink(hour({}))", time));
  if (step <= 1 && span >= 14) seasons.push_back(fmt::format("shrink(weekday({}))", time));
  if (step < 27 && span >= 2 * kYear)
    seasons.push_back(fmt::format("shrink(fourier({}, period={}, count=3))", time, kYear));
  if (step >= 27 && step < 200 && span >= 1.5 * kYear)
    seasons.push_back(fmt::format("shrink(month({}))", time));
  return seasons;
}

}  // namespace

SeriesTerms series_terms(const Dataset& rows, std::optional<double> horizon, bool may_average) {
  constexpr double kFewestRows = 12, kRowsOfFold = 7.5;
  constexpr std::int64_t kShortMean = 4;
  const Schema& schema = rows.schema();
  const FieldMap& fields = rows.field_map();
  const bool are_dates = fields.fields[*fields.time].reading == Reading::date;
  const std::string time = formula_word(fields.names[*fields.time]),
                    target = formula_word(schema.target);
  const BacktestPlan plan = plan_backtest(rows, 0, {});
  Timeline timeline = plan.timeline;
  const bool is_regular = schema.targets.empty() && rows_with_lags(rows, 1, timeline).first > 0;
  SeriesTerms terms;
  if (are_dates && timeline.spacing.step > 0)
    terms.summands = seasons_of(timeline, plan.timeline.last - plan.first, time);

  // Lags may cost half of the rows at most, and must leave enough for a backtest of two folds.
  const auto affords = [&](std::int64_t reach, double season) {
    const auto [complete, all] = rows_with_lags(rows, reach, timeline);
    return complete >= std::max(all / 2, std::max(kFewestRows + season,
                                                  kRowsOfFold + 2 * horizon.value_or(0) /
                                                                    timeline.step_length()));
  };
  // A series without a season gets a short mean in its place.
  std::int64_t season = is_regular && are_dates ? timeline.steps_per_season() : 0;
  if (season > 0 && !affords(season + 1, static_cast<double>(season) / 2)) season = 0;
  if (!is_regular || (season == 0 && !affords(kShortMean, 0))) return terms;

  const Loss& loss = *schema.loss;
  const auto on_fitted_scale = [&](const std::string& lag) {
    if (loss.link() == Link::log && loss.family->admits(0)) return fmt::format("log({}+1)", lag);
    return schema.log_target || loss.link() == Link::log ? fmt::format("log({})", lag) : lag;
  };
  std::vector<std::string> lags{
      fmt::format("lag({},1)", target), fmt::format("lag({},2)", target),
      fmt::format("rolling({},{})", target, season > 0 ? season : kShortMean)};
  for (std::int64_t back = season; season > 0 && back <= season + 1; ++back)
    lags.push_back(fmt::format("lag({},{})", target, back));
  std::ranges::transform(lags, lags.begin(), on_fitted_scale);
  if (may_average && loss.is_gaussian()) {
    terms.averaged = {horizon, {}, fields.names[*fields.time]};
    for (const std::string& lag : lags) terms.averaged->lags.push_back(compact_name(lag));
  }
  lags.push_back(time);
  for (std::size_t k = 1; !terms.averaged && k < lags.size(); ++k)
    lags[k] = fmt::format("shrink(I({}))", lags[k]);
  terms.summands.insert(terms.summands.begin(), lags.begin(), lags.end());
  terms.has_trend = true;
  return terms;
}

}  // namespace basisfit
