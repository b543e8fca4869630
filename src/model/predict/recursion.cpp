#include "model/predict/recursion.h"

#include <unordered_map>
#include "model/predict/predictor.h"

namespace basisfit {

Recursion::Recursion(const Schema& schema, const History& history, std::uint32_t group,
                     double origin, Targets targets)
    : schema_(schema),
      history_(history),
      group_(group),
      origin_(origin),
      targets_(targets),
      lags_(history.lookups(schema)),
      derived_(schema),
      width_(offset_place(schema, schema.inputs.size())) {
  const auto is_lag = [&](std::size_t j) { return schema.inputs[j].lag.has_value(); };
  for (std::size_t j = read_inputs(schema).size(); j < schema.inputs.size(); ++j) {
    if (std::ranges::any_of(schema.inputs[j].expression->inputs(), is_lag)) from_lags_.push_back(j);
  }
}

void Recursion::add(const DesignBlock& block, std::size_t place_field) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < block.inputs.size(); ++i) {
    const double* const cells = block.inputs.values + block.inputs.rows[i] * block.inputs.stride;
    const auto place = static_cast<std::uint32_t>(cells[place_field]);
    if (history_.group(place) != group_ || history_.time(place) <= origin_) continue;
    const auto is_known = [&](const History::Lookup& lag) {
      return !std::isnan(history_.lag_at(place, lag));
    };
    if (targets_ == Targets::seen && !std::isnan(history_.value(0, place)) &&
        std::ranges::all_of(lags_, is_known))
      continue;
    add({history_.series(place), place, history_.step(place), 0, block.inputs.averaged_by,
         block.response(i), block.weights[i]},
        {cells, width_});
  }
}

void Recursion::add(Row row, std::span<const double> cells) {
  row.first_cell = cells_.size();
  cells_.insert(cells_.end(), cells.begin(), cells.end());
  rows_.push_back(row);
}

// Each is a copy of the next row, at its own time.
void Recursion::add_missing_steps(Row next, std::int64_t after, double time) {
  constexpr std::int64_t kLongestGap = 1'000'000;
  if (next.step == after + 1) return;
  if (next.step - after > kLongestGap)
    throw Error(
        fmt::format("a row lies {} steps after the one before it, and a forecast goes {} at most",
                    next.step - after, kLongestGap),
        "check the rows' times");
  if (targets_ == Targets::seen && !outside_columns(schema_, schema_.time->name, false).empty())
    return;
  std::vector<double> copy(cells(next), cells(next) + width_);
  const std::int64_t end = next.step;
  next.place = History::kNowhere;
  next.response = NAN;
  for (next.step = after + 1; next.step < end; ++next.step) {
    const std::uint32_t place = history_.find(next.series, next.step);
    time = place != History::kNowhere ? history_.time(place)
                                      : history_.timeline(group_).after(time, 1).front();
    if (targets_ == Targets::seen && !std::isnan(history_.value(0, place))) continue;
    for (std::size_t j = 0; j < read_inputs(schema_).size(); ++j) {
      if (schema_.inputs[j].name == schema_.time->name && !schema_.inputs[j].is_category())
        copy[j] = time;
    }
    derived_.apply(copy.data());
    add(next, copy);
  }
}

void Recursion::arrange() {
  std::ranges::sort(rows_, {}, [](const Row& row) { return std::pair(row.series, row.step); });
  for (std::size_t i = 0, count = rows_.size(); i < count; ++i) {
    const std::uint32_t series = rows_[i].series;
    const bool starts = i == 0 || rows_[i - 1].series != series;
    if (starts) {
      const std::uint32_t known = history_.known_until(series, origin_);
      tracks_.push_back({known == History::kNowhere && targets_ == Targets::seen
                             ? history_.first_known(series)
                             : known});
    }
    rows_[i].track = tracks_.size() - 1;
    const std::uint32_t origin = tracks_.back().origin;
    if (origin == History::kNowhere || rows_[i].step <= history_.step(origin)) continue;
    const bool follows_row = !starts && rows_[i - 1].step > history_.step(origin);
    const std::uint32_t before = follows_row ? rows_[i - 1].place : origin;
    if (before != History::kNowhere)
      add_missing_steps(rows_[i], history_.step(before), history_.time(before));
    tracks_.back().targets.resize(rows_[i].step - history_.step(origin), NAN);
  }
  for (Track& track : tracks_) {
    for (std::size_t k = 0; targets_ == Targets::seen && k < track.targets.size(); ++k)
      track.targets[k] = history_.value(
          0, history_.find(history_.series(track.origin),
                           history_.step(track.origin) + 1 + static_cast<std::int64_t>(k)));
  }
  std::ranges::stable_sort(rows_, {}, [&](const Row& row) { return lead_of(row); });
}

std::int64_t Recursion::lead_of(const Row& row) const {
  const std::uint32_t origin = tracks_[row.track].origin;
  return origin == History::kNowhere ? 0 : row.step - history_.step(origin);
}

double Recursion::lag_of(const Row& row, const History::Lookup& lag) const {
  const Track& track = tracks_[row.track];
  if (lag.column == 0 && track.origin == History::kNowhere) return NAN;
  const std::int64_t origin = lag.column == 0 ? history_.step(track.origin) : 0;
  double sum = 0;
  for (std::int64_t step = row.step - lag.last; step <= row.step - lag.first; ++step) {
    sum += lag.column > 0  ? history_.value(lag.column, history_.find(row.series, step))
           : step > origin ? track.targets[step - origin - 1]
                           : history_.bridged_target(row.series, step);
  }
  return sum / static_cast<double>(lag.last - lag.first + 1);
}

bool Recursion::set_lags(Row& row) {
  double* const own = &cells_[row.first_cell];
  row.value = row.fitted = NAN;
  for (const History::Lookup& lag : lags_) {
    const double value = lag_of(row, lag);
    if (std::isnan(value) && (lag.column == 0 || targets_ == Targets::seen)) return false;
    if (!std::isnan(value)) own[lag.input] = value;
  }
  for (const std::size_t j : from_lags_) derived_.apply(own, j);
  for (std::size_t j = 0; j < schema_.inputs.size(); ++j) {
    if (std::isfinite(own[j]) && (!schema_.inputs[j].positive || own[j] > 0)) continue;
    if (!schema_.inputs[j].is_category()) row.value = row.fitted = HUGE_VAL;
    return false;
  }
  return true;
}

void Recursion::run(const Model& model) {
  constexpr std::size_t kRowsAtOnce = 500;
  if (tracks_.empty()) arrange();
  const Predictor predictor(model, std::nullopt);
  const std::optional<std::size_t> offset = offset_input(schema_);

  std::vector<std::uint32_t> numbers;
  for (std::size_t first = 0, end = 0; first < rows_.size(); first = end) {
    numbers.clear();
    const Schema* averaged_by = nullptr;
    for (; end < rows_.size() && end < first + kRowsAtOnce &&
           lead_of(rows_[end]) == lead_of(rows_[first]);
         ++end) {
      if (!set_lags(rows_[end])) continue;
      numbers.push_back(rows_[end].first_cell / width_);
      if (rows_[end].averaged_by != nullptr) averaged_by = rows_[end].averaged_by;
    }
    const arma::vec fitted = numbers.empty()
                                 ? arma::vec()
                                 : predictor.fitted(model.basis.evaluate(
                                       {cells_.data(), width_, numbers, nullptr, averaged_by}));
    for (std::size_t i = first, k = 0; i < end; ++i) {
      Row& row = rows_[i];
      if (k < numbers.size() && numbers[k] == row.first_cell / width_) {
        row.fitted = fitted[k++] + (offset ? cells(row)[*offset] : 0);
        row.value = in_units_of_target(schema_, row.fitted);
        if (!std::isfinite(row.value)) row.value = row.fitted = HUGE_VAL;
      }
      if (lead_of(row) > 0 &&
          (targets_ == Targets::unseen || std::isnan(history_.value(0, row.place))))
        tracks_[row.track].targets[lead_of(row) - 1] = row.value;
    }
  }
}

Dataset with_stand_ins(const Dataset& rows, std::function<double(std::uint32_t group)> origin_of) {
  const History& history = *rows.rules().history;
  return rows.changing_lags([&history, lags = history.lookups(rows.schema()),
                             origin_of = std::move(origin_of)](std::uint32_t place, double* cells) {
    if (history.time(place) <= origin_of(history.group(place))) return;
    for (const History::Lookup& lag : lags) {
      if (lag.column == 0 && std::isnan(cells[lag.input])) cells[lag.input] = 1;
    }
  });
}

Dataset::ChangeLags lags_of(std::span<const Recursion* const> recursions, const Schema& schema) {
  struct Lags {
    std::vector<std::size_t> inputs;
    std::unordered_map<std::uint32_t, std::size_t> starts;  ///< By place.
    std::vector<double> values;
  };
  const auto all = std::make_shared<Lags>();
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (is_lag_of_target(schema.inputs[j], schema)) all->inputs.push_back(j);
  }
  for (const Recursion* recursion : recursions) {
    for (const Recursion::Row& row : recursion->rows()) {
      all->starts[row.place] = all->values.size();
      for (const std::size_t j : all->inputs)
        all->values.push_back(std::isfinite(row.value) ? recursion->cells(row)[j] : NAN);
    }
  }
  return [all](std::uint32_t place, double* cells) {
    const auto found = all->starts.find(place);
    for (std::size_t k = 0; found != all->starts.end() && k < all->inputs.size(); ++k)
      cells[all->inputs[k]] = all->values[found->second + k];
  };
}

}  // namespace basisfit
