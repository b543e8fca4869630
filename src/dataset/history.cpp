#include "dataset/history.h"

#include <array>
#include <numeric>

namespace basisfit {

std::vector<std::string> lagged_columns(const Schema& schema) {
  std::vector<std::string> columns{schema.target};
  for (const Input& input : schema.inputs) {
    if (input.lag && std::ranges::count(columns, input.lag->column) == 0)
      columns.push_back(input.lag->column);
  }
  return columns;
}

std::vector<History::Lookup> History::lookups(const Schema& schema) const {
  std::vector<Lookup> all;
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (const std::optional<Lag>& lag = schema.inputs[j].lag)
      all.push_back(
          {j, static_cast<std::size_t>(std::ranges::find(columns_, lag->column) - columns_.begin()),
           lag->first, lag->last});
  }
  return all;
}

std::uint32_t History::find(std::uint32_t series, std::int64_t step) const {
  const auto first = steps_.begin() + series_[series].first,
             end = steps_.begin() + series_[series].end;
  if (step < 0 || step > end[-1]) return kNowhere;
  const auto found =
      step < end - first && first[step] == step ? first + step : std::lower_bound(first, end, step);
  return *found == step ? static_cast<std::uint32_t>(found - steps_.begin()) : kNowhere;
}

// Only earlier values stand in: a line between a gap's neighbours could hold the row's own target.
double History::value_or_earlier(std::size_t column, std::uint32_t series,
                                 std::int64_t step) const {
  const std::int64_t season = are_dates_ ? timelines_[series_[series].group].steps_per_season() : 0;
  for (const std::int64_t back : std::array<std::int64_t, 5>{0, season, 1, 2, 3}) {
    if (const double known = value(column, find(series, step - back)); !std::isnan(known))
      return known;
  }
  return NAN;
}

double History::lag_at(std::uint32_t place, const Lookup& lag) const {
  const double whole = unbridged_lag(place, lag);
  if (!bridges_ || !std::isnan(whole) || steps_[place] < lag.last) return whole;
  double sum = 0;
  for (std::int64_t back = lag.first; back <= lag.last && !std::isnan(sum); ++back)
    sum += value_or_earlier(lag.column, series(place), steps_[place] - back);
  return sum / static_cast<double>(lag.last - lag.first + 1);
}

double History::unbridged_lag(std::uint32_t place, const Lookup& lag) const {
  const std::int64_t step = steps_[place], count = lag.last - lag.first + 1,
                     guess = place - lag.last;
  const bool has_no_gap = guess >= series_[series(place)].first && steps_[guess] == step - lag.last;
  const std::int64_t earliest = has_no_gap ? guess : find(series(place), step - lag.last);
  if (earliest + count > place || steps_[earliest + count - 1] != step - lag.first) return NAN;
  const double* const values = &values_[lag.column][earliest];
  return count == 1 ? *values
                    : std::accumulate(values, values + count, 0.0) / static_cast<double>(count);
}

void History::fill(Block& block, std::uint64_t first_row, std::span<const Lookup> lags,
                   std::size_t place_field) const {
  for (std::size_t row = 0; row < block.rows(); ++row) {
    double* const cells = &block.values[row * block.width];
    const std::uint32_t place = place_of_row_[first_row + row];
    cells[place_field] = place;
    for (const Lookup& lag : lags) cells[lag.input] = place == kNowhere ? NAN : lag_at(place, lag);
  }
}

std::uint32_t History::known_until(std::uint32_t series, double time) const {
  const auto first = times_.begin() + series_[series].first;
  const auto later = std::upper_bound(first, times_.begin() + series_[series].end, time);
  return later == first ? kNowhere : latest_known_[later - times_.begin() - 1];
}

std::uint32_t History::first_known(std::uint32_t series) const {
  const auto end = latest_known_.begin() + series_[series].end;
  const auto found = std::find_if(latest_known_.begin() + series_[series].first, end,
                                  [](std::uint32_t place) { return place != kNowhere; });
  return found == end ? kNowhere : *found;
}

double History::last_known(std::uint32_t group, double time) const {
  double last = -HUGE_VAL;
  for (const std::uint32_t series : series_of_group_[group]) {
    if (const std::uint32_t place = known_until(series, time); place != kNowhere)
      last = std::max(last, times_[place]);
  }
  return last;
}

double History::bridged_target(std::uint32_t series, std::int64_t step) const {
  if (const double own = value(0, find(series, step)); !std::isnan(own)) return own;
  const std::uint32_t end = series_[series].end;
  auto after = static_cast<std::uint32_t>(
      std::upper_bound(steps_.begin() + series_[series].first, steps_.begin() + end, step) -
      steps_.begin());
  while (after < end && std::isnan(values_[0][after])) ++after;
  const std::uint32_t before = after < end ? known_before(after) : kNowhere;
  if (before == kNowhere) return NAN;
  return std::lerp(values_[0][before], values_[0][after],
                   static_cast<double>(step - steps_[before]) /
                       static_cast<double>(steps_[after] - steps_[before]));
}

Timeline History::timeline_until(std::uint32_t group, double time, const Schema& schema) const {
  std::int64_t reach = 1;
  for (const Lookup& lag : lookups(schema)) reach = std::max(reach, lag.last);
  const std::vector<std::string> columns = lagged_columns(schema);
  Timeline timeline = timelines_[group];
  timeline.last = last_known(group, time);
  for (const std::uint32_t series : series_of_group_[group]) {
    const std::uint32_t last = known_until(series, time);
    if (last == kNowhere) continue;
    std::uint32_t first = last;
    while (first > series_[series].first &&
           (steps_[first] > steps_[last] - reach + 1 || std::isnan(values_[0][first])))
      --first;
    SeriesPast& past = timeline.past.emplace_back(
        SeriesPast{series_[series].name, {times_.begin() + first, times_.begin() + last + 1}, {}});
    for (const std::string& column : columns) {
      const std::vector<double>& values =
          values_[std::ranges::find(columns_, column) - columns_.begin()];
      past.values.emplace_back(values.begin() + first, values.begin() + last + 1);
    }
  }
  return timeline;
}

}  // namespace basisfit
