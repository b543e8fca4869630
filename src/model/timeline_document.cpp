#include "model/timeline_document.h"

#include <algorithm>
#include <set>
#include "dataset/history.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr EnumNames<Spacing::Unit, 2> kSpacingNames{
    {{Spacing::Unit::own, "own"}, {Spacing::Unit::months, "months"}}};

SeriesPast past_from(const Json& entry, const Schema& schema) {
  const auto names = entry.value("series", std::vector<std::string>());
  SeriesPast past{key_of(names), entry.at("times").get<std::vector<double>>(), {}};
  for (const Json& column : entry.at("values")) {
    std::vector<double>& values = past.values.emplace_back();
    for (const Json& value : column) values.push_back(number_or_nan(value));
    require_valid(values.size() == past.times.size(), "past");
  }
  require_valid(
      names.size() == schema.series_columns.size() && std::ranges::all_of(names, is_utf8) &&
          !past.times.empty() &&
          std::ranges::adjacent_find(past.times, std::greater_equal()) == past.times.end() &&
          past.values.size() == lagged_columns(schema).size(),
      "past");
  return past;
}

}  // namespace

void describe(const Timeline& timeline, DocumentWriter& entry) {
  entry.field("column", timeline.column);
  entry.field("last", timeline.last);
  entry.field("step", timeline.spacing.step);
  entry.field("unit", name_in(kSpacingNames, timeline.spacing.unit));
  if (timeline.spacing.unit == Spacing::Unit::months) entry.field("day", timeline.spacing.day);
  if (timeline.utc_offset != 0) entry.field("utc_offset", timeline.utc_offset);
  if (!timeline.skipped_weekdays.empty())
    entry.field("skipped_weekdays", timeline.skipped_weekdays);
  entry.field("horizon", timeline.horizon);
  if (timeline.past.empty()) return;
  entry.objects("past", timeline.past.size(), [&](std::size_t k) {
    const SeriesPast& past = timeline.past[k];
    if (!past.name.empty()) entry.field("series", values_of(past.name));
    entry.field("times", past.times);
    entry.field("values", past.values);
  });
}

Timeline timeline_from(const Json& entry, const Schema& schema) {
  Timeline timeline{entry.at("column").get<std::string>(),
                    entry.at("last").get<double>(),
                    {entry.at("step").get<double>(), named_in(kSpacingNames, entry, "unit")}};
  require_valid(timeline.spacing.step >= 0, "step");
  if (timeline.spacing.unit == Spacing::Unit::months) {
    const double day = entry.at("day").get<double>();
    require_valid(day >= 1 && day <= 31, "day");
    timeline.spacing.day = static_cast<unsigned>(day);
  }
  timeline.utc_offset = entry.value("utc_offset", 0.0);
  timeline.skipped_weekdays = entry.value("skipped_weekdays", std::set<int>());
  require_valid(std::abs(timeline.utc_offset) <= 1, "utc_offset");
  require_valid(timeline.skipped_weekdays.empty() ||
                    (timeline.skipped_weekdays.size() < 7 && timeline.spacing.step <= 1 &&
                     timeline.spacing.step >= 1e-8 && timeline.spacing.unit == Spacing::Unit::own &&
                     std::abs(timeline.last) < 1e7),
                "skipped_weekdays");
  if (entry.contains("horizon")) timeline.horizon = entry.at("horizon").get<double>();
  std::set<GroupKey> names;
  for (const Json& one : list_at(entry, "past"))
    require_valid(names.insert(timeline.past.emplace_back(past_from(one, schema)).name).second,
                  "past");
  return timeline;
}

}  // namespace basisfit
