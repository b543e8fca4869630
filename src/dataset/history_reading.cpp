#include <map>
#include <numeric>
#include "dataset/field_map.h"
#include "dataset/history.h"
#include "dataset/text_targets.h"
#include "support/messages.h"
#include "table/dates.h"

namespace basisfit {

/// In the table's order, and then the earlier ones.
struct History::Rows {
  std::vector<std::uint32_t> series;  ///< `kNowhere` for a row that lacks it or its time.
  std::vector<double> times, utc_offsets;
  std::vector<std::vector<double>> values;
  std::size_t of_table = 0;
};

namespace {

std::string place_of_row(Table& table, Field field, std::uint64_t row) {
  std::string place;
  table.scan({field}, [&](const std::shared_ptr<const Block>& block) {
    if (place.empty() && row < block->rows()) place = block->place(row);
    row -= block->rows();
    return Work();
  });
  return place;
}

}  // namespace

History::Rows History::read(Table& table, const Schema& schema, const RowRules& rules) {
  const FieldMap map(table, schema, rules);
  std::vector<Field> fields{map.fields[map.time.value()]};
  if (map.time_offset) fields.push_back(map.fields[*map.time_offset]);
  std::vector<std::size_t> keys;
  for (const auto* list : {&map.groups, &map.series}) {
    for (const std::size_t field : *list) {
      keys.push_back(fields.size());
      fields.push_back(map.fields[field]);
    }
  }
  const std::vector<Target> targets = targets_of(schema);
  std::map<std::size_t, std::size_t> field_of_column;  // A file to predict need not have them all.
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const std::optional<std::size_t> column = table.named(columns_[k]);
    if (!column) continue;
    field_of_column[k] = fields.size();
    const auto target = std::ranges::find(targets, columns_[k], &Target::name);
    fields.push_back({*column, target != targets.end() ? target->reading : Reading::number});
  }
  std::vector<Field> all = map.fields;
  all.insert(all.end(), fields.begin(), fields.end());
  table.keep(all);

  Rows rows;
  rows.values.resize(columns_.size());
  GroupNumbers numbers;
  table.scan(fields, [&](const std::shared_ptr<const Block>& block) {
    for (std::size_t row = 0; row < block->rows(); ++row) {
      const double* const cells = block->row(row);
      rows.series.push_back(std::isnan(cells[0]) ? kNowhere : numbers.of(*block, row, keys));
      rows.times.push_back(cells[0]);
      if (map.time_offset) rows.utc_offsets.push_back(cells[1]);
    }
    for (const auto& [k, field] : field_of_column) {
      std::vector<double>& values = rows.values[k];
      for (std::size_t row = 0; row < block->rows(); ++row) {
        values.push_back(block->row(row)[field]);
        if (!fields[field].is_text() || std::isnan(values.back())) continue;
        const std::size_t level =
            level_of_target(schema.target_levels.all(), block->text(row, field));
        values.back() = level < 2 ? static_cast<double>(level) : NAN;
      }
    }
    return Work();
  });
  rows.of_table = rows.times.size();
  for (std::vector<double>& values : rows.values) values.resize(rows.of_table, NAN);
  for (const GroupKey& key : numbers.keys().texts()) {
    const std::vector<std::string> values =
        keys.empty() ? std::vector<std::string>() : values_of(key);
    const auto middle = values.begin() + std::ssize(map.groups);
    series_.push_back(
        {key_of({middle, values.end()}), groups_.add(key_of({values.begin(), middle}))});
  }
  return rows;
}

void History::add_earlier(Rows& rows, const std::vector<Timeline>& earlier) const {
  std::map<std::pair<std::size_t, std::string_view>, const SeriesPast*> by_name;
  for (std::size_t group = 0; group < earlier.size(); ++group) {
    for (const SeriesPast& past : earlier[group].past) by_name[{group, past.name}] = &past;
  }
  for (std::uint32_t series = 0; series < series_.size(); ++series) {
    const auto found = by_name.find({series_[series].group, series_[series].name});
    if (found == by_name.end()) continue;
    const SeriesPast& past = *found->second;
    rows.times.insert(rows.times.end(), past.times.begin(), past.times.end());
    rows.series.resize(rows.times.size(), series);
    for (std::size_t k = 0; k < past.values.size(); ++k)
      std::ranges::copy(past.values[k], std::back_inserter(rows.values[k]));
    for (std::vector<double>& values : rows.values) values.resize(rows.times.size(), NAN);
  }
}

// Where the table and the earlier rows have one time, the table's values come first.
void History::sort(const Rows& rows, const std::function<void(std::size_t row)>& refuse_repeat) {
  std::vector<std::size_t> starts(series_.size() + 1);
  for (const std::uint32_t series : rows.series)
    starts[series == kNowhere ? 0 : series + 1] += series == kNowhere ? 0 : 1;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(starts.back());
  std::vector<std::size_t> next = starts;
  for (std::uint32_t row = 0; row < rows.series.size(); ++row) {
    if (rows.series[row] != kNowhere) order[next[rows.series[row]]++] = row;
  }
  place_of_row_.assign(rows.of_table, kNowhere);
  times_.resize(order.size());
  series_of_.resize(order.size());
  latest_known_.resize(order.size());
  utc_offsets_.resize(rows.utc_offsets.empty() ? 0 : order.size());
  values_.assign(columns_.size(), std::vector<double>(order.size(), NAN));
  series_of_group_.resize(groups_.size());
  std::uint32_t end = 0;
  for (std::uint32_t series = 0; series < series_.size(); ++series) {
    const std::span own =
        std::span(order).subspan(starts[series], starts[series + 1] - starts[series]);
    const auto time_of = [&](std::uint32_t row) { return rows.times[row]; };
    if (!std::ranges::is_sorted(own, {}, time_of)) std::ranges::stable_sort(own, {}, time_of);
    series_[series].first = end;
    std::uint32_t known = kNowhere;
    for (const std::uint32_t row : own) {
      const bool repeats = end > series_[series].first && times_[end - 1] == rows.times[row];
      if (repeats && row < rows.of_table) refuse_repeat(row);
      const std::uint32_t place = repeats ? end - 1 : end++;
      times_[place] = rows.times[row];
      series_of_[place] = series;
      if (row < rows.of_table) place_of_row_[row] = place;
      if (row < rows.utc_offsets.size()) utc_offsets_[place] = rows.utc_offsets[row];
      for (std::size_t k = 0; k < columns_.size(); ++k) {
        if (std::isnan(values_[k][place])) values_[k][place] = rows.values[k][row];
      }
      latest_known_[place] = known = std::isnan(values_[0][place]) ? known : place;
    }
    series_[series].end = end;
    series_of_group_[series_[series].group].push_back(series);
  }
  steps_.resize(end);
}

std::uint32_t History::count_steps(std::uint32_t group) {
  constexpr std::int64_t kMostHolidays = 3;
  const Timeline& timeline = timelines_[group];
  for (const std::uint32_t series : series_of_group_[group]) {
    steps_[series_[series].first] = 0;
    for (std::uint32_t place = series_[series].first + 1; place < series_[series].end; ++place) {
      const double from = times_[place - 1], to = times_[place];
      std::optional<std::int64_t> steps =
          to - from == timeline.spacing.step && timeline.spacing.unit == Spacing::Unit::own
              ? 1
              : timeline.steps_between(from, to);
      if (!steps) return place;
      // Holidays are no gaps. But a file may start long after a model's last day.
      const bool is_seam = from <= timeline.last && to > timeline.last;
      if (timeline.is_of_working_days() && (!is_seam || *steps <= kMostHolidays + 1)) steps = 1;
      steps_[place] = steps_[place - 1] + *steps;
    }
  }
  return kNowhere;
}

// The usual step of the longest series, or else the short steps of all.
std::uint32_t History::learn_steps(std::uint32_t group) {
  constexpr std::size_t kTimesForSpacing = 1000;
  const std::vector<std::uint32_t>& all = series_of_group_[group];
  const auto clock = [&](std::uint32_t place) {
    return times_[place] + (are_dates_ ? utc_offsets_[place] : 0);
  };
  Timeline& timeline = timelines_[group];
  Extent span;
  std::set<int> unseen_weekdays{1, 2, 3, 4, 5, 6, 7};
  for (const std::uint32_t series : all) {
    const std::uint32_t last = series_[series].end - 1;
    if (are_dates_ && times_[last] > span.high) timeline.utc_offset = utc_offsets_[last];
    span.include({times_[series_[series].first], times_[last]});
    for (std::uint32_t place = series_[series].first;
         are_dates_ && place <= last && !unseen_weekdays.empty(); ++place)
      unseen_weekdays.erase(weekday_of(clock(place)));
  }
  const auto learn_from = [&](const std::vector<std::uint32_t>& some, double share) {
    std::vector<double> times;
    for (const std::uint32_t series : some) {
      const std::size_t count =
          std::min<std::size_t>(series_[series].end - series_[series].first, kTimesForSpacing);
      for (std::uint32_t place = series_[series].end - count; place < series_[series].end; ++place)
        times.push_back(clock(place));
    }
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    timeline.learn_steps(times, are_dates_, span.high - span.low, unseen_weekdays, share);
    return count_steps(group);
  };
  const std::uint32_t longest = std::ranges::max(
      all, {}, [&](std::uint32_t series) { return series_[series].end - series_[series].first; });
  const std::uint32_t misfit = learn_from({longest}, 0.5);
  if (misfit == kNowhere) return misfit;
  const Spacing usual = timeline.spacing;
  if (learn_from(all, 0.1) == kNowhere) return kNowhere;
  timeline.spacing = usual;
  return misfit;
}

History::History(Table& table, const Schema& schema, const RowRules& rules,
                 const EarlierOf& earlier_of)
    : columns_(lagged_columns(schema)),
      bridges_(rules.bridges_lags),
      are_dates_(schema.time->reading == Reading::date) {
  const Phase phase("sort into series");
  for (const Target& target : schema.targets) {
    if (target.name != schema.target) columns_.push_back(target.name);
  }
  Rows rows = read(table, schema, rules);
  for (const GroupKey& group : groups_.texts())
    timelines_.push_back(earlier_of ? earlier_of(group) : Timeline{schema.time->name, HUGE_VAL});
  add_earlier(rows, timelines_);

  const auto written = [&](double time) {
    return are_dates_ ? iso_date(time) : fmt::to_string(time);
  };
  const auto where = [&](std::size_t row) {
    return fmt::format(
        "{}: column {}",
        place_of_row(table, {table.find(schema.time->name), schema.time->reading}, row),
        in_quotes(schema.time->name));
  };
  sort(rows, [&](std::size_t row) {
    throw Error(fmt::format("{}: {} occurs twice in one series, so its lags are not defined",
                            where(row), written(rows.times[row])),
                fmt::format("if the file holds several series, fit them with {} COL or {} COL; "
                            "otherwise keep one row for each time",
                            option::kSeries, option::kBy));
  });
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    timelines_[group].past.clear();
    const std::uint32_t misfit = earlier_of ? count_steps(group) : learn_steps(group);
    if (misfit == kNowhere) continue;
    const auto row = std::ranges::find_if(
        place_of_row_, [&](std::uint32_t place) { return place == misfit || place == misfit - 1; });
    const auto own = std::ranges::find(place_of_row_, misfit);
    const Spacing& usual = timelines_[group].spacing;
    throw Error(
        fmt::format(
            "{}: the times have no common step, which lags need: {} follows {}, and the usual step "
            "is {:g}{}",
            where((own != place_of_row_.end() ? own : row) - place_of_row_.begin()),
            written(times_[misfit]), written(times_[misfit - 1]), usual.step,
            usual.unit == Spacing::Unit::months ? " in months" : (are_dates_ ? " in days" : "")),
        fmt::format(
            "round the times to a regular grid, or number the rows and give that column to {}",
            option::kTime));
  }
  utc_offsets_ = {};
}

History::History(const Schema& schema, const Timeline& timeline)
    : columns_(lagged_columns(schema)), timelines_{timeline} {
  for (const SeriesPast& past : timeline.past) series_.push_back({past.name, groups_.add("")});
  Rows rows;
  rows.values.resize(columns_.size());
  add_earlier(rows, timelines_);
  sort(rows, {});
  if (series_.empty() || count_steps(0) != kNowhere)
    throw Error("the model's last rows do not fit its steps", "fit it again");
}

RowRules with_history(RowRules rules, Table& table, const Schema& schema,
                      const History::EarlierOf& earlier_of) {
  rules.history.reset();
  if (!has_lags(schema)) return rules;
  if (!table.named(schema.time->name)) {
    throw Error(fmt::format("{}: there is no column {}, by which the lags are found", table.name(),
                            in_quotes(schema.time->name)),
                "add each row's time");
  }
  rules.time_column = schema.time->name;
  rules.history = std::make_shared<History>(table, schema, rules, earlier_of);
  return rules;
}

}  // namespace basisfit
