#include "select/backtest.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <atomic>
#include <cmath>
#include "dataset/history.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Calls `visit(time, utc_offset)` for each training row, in order. Returns the place of one of
/// them.
template <class Visit>
std::uint32_t for_each_time(const Dataset& dataset, const Visit& visit) {
  std::atomic<std::uint32_t> place = History::kNowhere;
  const auto work = [&](const Batch& batch) -> Collect {
    std::vector<std::pair<double, double>> times;
    const std::optional<std::size_t> offset = batch.field_map->time_offset;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.keys[row].role != Role::training) continue;
      if (times.empty() && batch.field_map->place)
        place = static_cast<std::uint32_t>(batch.inputs(row)[*batch.field_map->place]);
      times.emplace_back(batch.time(row), offset ? batch.inputs(row)[*offset] : 0);
    }
    return [&visit, times = std::move(times)] {
      for (const auto& [time, utc_offset] : times) visit(time, utc_offset);
    };
  };
  dataset.scan({.work = work, .cells = Pass::Cells::as_read});
  return place;
}

std::vector<Window> windows_with_rows(const Dataset& dataset, double last, double horizon,
                                      std::size_t folds) {
  std::vector<Window> all(folds);
  for (std::size_t k = 0; k < folds; ++k) {
    const auto back = static_cast<double>(k);
    all[k] = {last - (back + 1) * horizon, last - back * horizon,
              static_cast<std::uint32_t>(k + 1)};
  }
  std::vector<double> latest(folds + 1, -HUGE_VAL);
  for_each_time(dataset, [&](double time, double) {
    const auto is_later = [&](const Window& window) { return window.origin >= time; };
    double& own = latest[std::ranges::partition_point(all, is_later) - all.begin()];
    own = std::max(own, time);
  });
  std::vector<Window> windows;
  for (std::size_t k = 0; k < folds; ++k) {
    if (latest[k] == -HUGE_VAL) continue;
    // Leads count from the last row that is fitted.
    if (!windows.empty() && !dataset.rules().history) windows.back().origin = latest[k];
    windows.push_back(all[k]);
  }
  if (!windows.empty() && !dataset.rules().history) windows.back().origin = latest.back();
  return windows;
}

}  // namespace

BacktestPlan plan_backtest(const Dataset& dataset, std::size_t folds, std::optional<double> horizon,
                           bool may_have_fewer) {
  constexpr std::size_t kTimesForSpacing = 1000;
  Extent span;
  std::vector<double> latest;
  const auto keep_latest = [&] {
    if (!std::ranges::is_sorted(latest)) std::ranges::sort(latest);
    latest.erase(std::unique(latest.begin(), latest.end()), latest.end());
    latest.erase(latest.begin(),
                 latest.end() - std::min<std::ptrdiff_t>(std::ssize(latest), kTimesForSpacing));
    return latest.size() == kTimesForSpacing ? latest.front() : -HUGE_VAL;
  };
  double too_early = -HUGE_VAL;
  const FieldMap& fields = dataset.field_map();
  const std::size_t field = fields.time.value();
  const bool are_dates = fields.fields[field].reading == Reading::date;
  double last_offset = 0;
  std::set<int> unseen_weekdays{1, 2, 3, 4, 5, 6, 7};
  const std::uint32_t place = for_each_time(dataset, [&](double time, double utc_offset) {
    if (time > span.high) last_offset = utc_offset;
    span.include(time);
    time += utc_offset;  // The clock as it is written.
    if (are_dates && !unseen_weekdays.empty()) unseen_weekdays.erase(weekday_of(time));
    if (time > too_early && (latest.empty() || time != latest.back())) latest.push_back(time);
    if (latest.size() == 8 * kTimesForSpacing) too_early = keep_latest();
  });
  keep_latest();
  BacktestPlan plan{Timeline{fields.names[field], span.high}, {}, span.low};
  plan.timeline.utc_offset = last_offset;
  plan.timeline.learn_steps(latest, are_dates, span.high - span.low, unseen_weekdays);
  const History* const history = dataset.rules().history.get();
  if (history != nullptr)
    plan.timeline = history->timeline_until(history->group(place),
                                            dataset.rules().has_test_set() ? span.high : HUGE_VAL,
                                            dataset.schema());
  if (folds == 0) return plan;
  if (horizon && plan.timeline.spacing.unit == Spacing::Unit::months &&
      *horizon < 0.9 * plan.timeline.step_length()) {
    throw Error(fmt::format("{} {:g} is in days, and so shorter than one step of this series",
                            option::kHorizon, *horizon),
                fmt::format("for {:g} steps, use {} {:.0f}", *horizon, option::kHorizon,
                            std::ceil(*horizon * plan.timeline.step_length())));
  }

  // They then cover the later half of the rows. Lags need that, as they cost the earliest window
  // rows.
  const double fitting = (span.high - span.low) / horizon.value_or(1);
  if (may_have_fewer && horizon && (fields.place || fitting < static_cast<double>(folds)))
    folds = static_cast<std::size_t>(std::clamp(fitting / 2, 2.0, static_cast<double>(folds)));
  const auto count = static_cast<double>(folds);
  const double length = horizon.value_or((span.high - span.low) / (2 * count));
  // Tenths and hours are no doubles. A time on the edge of a fold belongs to the earlier one,
  // however the two were rounded.
  const double last = span.high + std::min(1e-3 * length, 4e-15 * std::max(std::abs(span.low),
                                                                           std::abs(span.high)));
  if (last - count * length < span.low) {
    throw Error(
        fmt::format("{}: {} of {:g} leave no rows to fit, as {} spans only {:g}{}",
                    option::kHorizon, counted(folds, "fold"), length,
                    in_quotes(fields.names[field]), span.high - span.low, are_dates ? " days" : ""),
        fmt::format("use a shorter {}, or fewer folds with {}", option::kHorizon, option::kCv));
  }
  plan.timeline.horizon = length;
  plan.windows = windows_with_rows(dataset, last, length, folds);
  // Rows that lack their lags are not fitted, but a forecast starts from their targets too.
  for (std::size_t k = 0; history != nullptr && k < plan.windows.size(); ++k)
    plan.windows[k].origin = history->last_known(history->group(place), plan.windows[k].origin);
  if (plan.windows.size() < 2) {
    throw Error(
        fmt::format("{}: a backtest needs rows in at least two of its folds, each {:g} long in {}",
                    option::kTime, length, in_quotes(fields.names[field])),
        fmt::format("use a longer {}, or a column with more distinct times", option::kHorizon));
  }
  return plan;
}

}  // namespace basisfit
