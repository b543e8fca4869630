#include "select/naive.h"

namespace basisfit {

NaiveForecasts::NaiveForecasts(const Dataset& rows, const Timeline& timeline)
    : slack_(0.4 * timeline.step_length()) {
  const FieldMap& fields = rows.field_map();
  if (fields.fields[fields.time.value()].reading == Reading::date) season_ = timeline.season();
  const auto add = [&](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const auto is_gap = [&](std::size_t field) {
        return std::isnan(batch.block->row(row)[field]);
      };
      if (std::isfinite(batch.time(row) + batch.response(row)) &&
          std::ranges::none_of(fields.series, is_gap))
        series_[key_of(*batch.block, row, fields.series)].push_back(
            {batch.time(row), batch.response(row)});
    }
  };
  rows.scan({.work = [&](const Batch& batch) -> Collect { return [&add, batch] { add(batch); }; }});
  for (auto& [name, values] : series_) {
    std::ranges::sort(values, {}, &Value::time);
    if (std::ranges::adjacent_find(values, {}, &Value::time) != values.end()) values.clear();
  }
}

std::array<double, 2> NaiveForecasts::of(const HeldOutRow& held) const {
  const auto found =
      series_.find(key_of(*held.batch.block, held.row, held.batch.field_map->series));
  if (found == series_.end()) return {NAN, NAN};
  const double time = held.batch.time(held.row);
  const std::span<const Value> known(
      found->second.begin(),
      std::ranges::upper_bound(found->second, time - (1 - 1e-9) * held.lead, {}, &Value::time));
  if (known.empty()) return {NAN, NAN};
  // Where the last season has a gap, an earlier one serves.
  constexpr int kMostSeasons = 4;
  for (int back = 0; season_ > 0 && back < kMostSeasons; ++back) {
    const double then = time - season_ * (std::ceil((held.lead - slack_) / season_) + back);
    const auto same = std::ranges::lower_bound(known, then - slack_, {}, &Value::time);
    if (same != known.end() && same->time <= then + slack_)
      return {known.back().response, same->response};
  }
  return {known.back().response, known.back().response};
}

}  // namespace basisfit
