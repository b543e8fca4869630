#include "model/predict/ahead.h"

#include "model/predict/recursion.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

/// Of a model without a past: the levels of the column that names them, if it is an input.
std::vector<GroupKey> series_without_past(const Schema& schema) {
  for (const Input& input : read_inputs(schema)) {
    if (std::ranges::count(schema.series_columns, input.column()) == 0) continue;
    if (input.is_category() && schema.series_columns.size() == 1) return input.levels.all();
    throw UsageError(
        fmt::format("{} does not know the values of {}", option::kAhead, in_quotes(input.column())),
        "give a file with the future rows");
  }
  return {""};
}

}  // namespace

void require_known_inputs(const Model& model, std::size_t steps) {
  if (!model.timeline || model.timeline->spacing.step == 0) {
    throw UsageError(
        fmt::format("{} needs a model of a series, and this one records no steps in time",
                    option::kAhead),
        fmt::format("fit it with {} COL", option::kTime));
  }
  const Schema& schema = model.schema;
  std::vector<std::string> needed = outside_columns(schema, model.timeline->column, false);
  for (const Input& input : schema.inputs) {
    if (input.lag && !is_lag_of_target(input, schema) && std::cmp_less(input.lag->first, steps) &&
        std::ranges::count(needed, input.lag->column) == 0)
      needed.push_back(input.lag->column);
  }
  if (needed.empty()) return;
  throw UsageError(
      fmt::format(
          "{} {} needs the future values of {}, as it knows only the time, {}, and the past",
          option::kAhead, steps, listed(needed), in_quotes(model.timeline->column)),
      "give a file with the future rows");
}

Ahead::Ahead(const Model& model, std::size_t steps) : model_(model), steps_(steps) {
  constexpr double kMostSteps = 1e7;
  require_known_inputs(model, steps);
  const Schema& schema = model.schema;
  const Timeline& timeline = *model.timeline;
  for (const SeriesPast& past : timeline.past) {
    series_.push_back(past.name);
    lasts_.push_back(past.times.back());
  }
  if (!has_lags(schema)) series_ = series_without_past(schema);
  lasts_.resize(series_.size(), timeline.last);
  if (static_cast<double>(series_.size()) * static_cast<double>(steps) > kMostSteps)
    throw UsageError(fmt::format("{}: {} series of {} steps are over ten million rows",
                                 option::kAhead, series_.size(), steps));
  for (const double last : lasts_)
    std::ranges::copy(timeline.after(last, steps), std::back_inserter(times_));
  if (!has_lags(schema)) return;

  const History history(schema, timeline);
  Recursion recursion(schema, history, 0, HUGE_VAL, Recursion::Targets::seen);
  std::vector<std::int64_t> last_steps;
  for (std::uint32_t series = 0; series < series_.size(); ++series) {
    last_steps.push_back(history.last_step(series));
    const Points own = points(series * steps, steps);
    for (std::size_t k = 0; k < steps; ++k)
      recursion.add(
          {.series = series, .step = last_steps.back() + 1 + static_cast<std::int64_t>(k)},
          {own[k], offset_place(schema, schema.inputs.size())});
  }
  recursion.run(model);
  for (const History::Lookup& lag : history.lookups(schema)) lag_inputs_.push_back(lag.input);
  lags_.resize(times_.size() * lag_inputs_.size());
  for (const Recursion::Row& row : recursion.rows()) {
    double* out =
        &lags_[(row.series * steps + (row.step - last_steps[row.series] - 1)) * lag_inputs_.size()];
    for (const std::size_t j : lag_inputs_)
      *out++ = std::isfinite(row.value) ? recursion.cells(row)[j] : NAN;
  }
}

Points Ahead::points(std::size_t first, std::size_t count) const {
  const Schema& schema = model_.schema;
  const Timeline& timeline = *model_.timeline;
  Points points(schema, count);
  const std::span<const Input> inputs = read_inputs(schema);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t series = (first + k) / steps_;
    const double time = times_[first + k];
    points.times.push_back(timeline.last + (time - lasts_[series]));
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const Input& input = inputs[j];
      if (input.lag) continue;
      if (input.utc_offset) points.set(k, offset_place(schema, j), timeline.utc_offset);
      const auto column =
          std::ranges::find(schema.series_columns, input.column()) - schema.series_columns.begin();
      if (column == std::ssize(schema.series_columns)) {
        points.set(k, j, input.is_category() ? NAN : time);
        continue;
      }
      const std::string name = values_of(series_[series])[column];
      const double level =
          input.is_category() ? input.levels.number_of(name) : typed_number(name).value_or(NAN);
      points.set(k, j, std::isnan(level) && input.takes_new_levels ? input.new_level() : level);
    }
    for (std::size_t i = 0; i < lag_inputs_.size(); ++i)
      points.set(k, lag_inputs_[i], lags_[(first + k) * lag_inputs_.size() + i]);
  }
  return points;
}

Input time_input(const Model& model) {
  Input time;
  time.name = model.timeline.value().column;
  const std::span<const Input> inputs = read_inputs(model.schema);
  const auto own = std::ranges::find(inputs, time.name, &Input::name);
  time.reading = model.schema.time ? model.schema.time->reading
                                   : (own != inputs.end() && !own->is_category() ? own->reading
                                                                                 : Reading::number);
  return time;
}

}  // namespace basisfit
