#include "dataset/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "dataset/expression.h"

namespace basisfit {
namespace {

namespace chrono = std::chrono;

chrono::year_month_day calendar_day(double days) {
  return chrono::sys_days(chrono::days(static_cast<int>(std::floor(std::clamp(days, -1e7, 1e7)))));
}

chrono::year_month month_of(double days) {
  return calendar_day(days).year() / calendar_day(days).month();
}

bool ends_its_month(double days) { return calendar_day(days + 1).day() == chrono::day(1); }

/// The mean of the gaps that are near their median. So neither missing rows nor times that were
/// rounded, such as 2024.0417 and 2024.125, disturb it.
double usual_gap(std::span<const double> times, double share) {
  std::vector<double> gaps(times.size());
  std::adjacent_difference(times.begin(), times.end(), gaps.begin());
  gaps.erase(gaps.begin());
  std::ranges::sort(gaps);
  const double median =
      gaps[static_cast<std::size_t>(share * static_cast<double>(gaps.size() - 1))];
  std::erase_if(gaps, [&](double gap) { return std::abs(gap - median) > median / 10; });
  const double mean = std::reduce(gaps.begin(), gaps.end()) / static_cast<double>(gaps.size());
  // Between 0.2 and 0.3 the step is 0.1, whatever their doubles say.
  const double rounded = std::strtod(fmt::format("{:.6g}", mean).c_str(), nullptr);
  return std::abs(rounded - mean) <= 1e-10 * mean ? rounded : mean;
}

}  // namespace

Spacing spacing_of(std::span<const double> times, bool are_dates, double share) {
  constexpr double kShortestMonth = 28;
  if (times.size() < 2) return {};
  const double gap = usual_gap(times, share);
  if (!are_dates || gap < kShortestMonth) return {gap};
  const bool ends = std::ranges::all_of(times, ends_its_month);
  // A month that is too short for the day has its last instead.
  const auto day_of = [](double time) { return calendar_day(time).day(); };
  const chrono::day day = day_of(*std::ranges::max_element(times, {}, day_of));
  const auto has_that_day = [&](double time) {
    return day_of(time) == day || ends_its_month(time);
  };
  if (!std::ranges::all_of(times, has_that_day)) return {gap};
  std::vector<double> months;
  months.reserve(times.size());
  for (const double time : times) months.push_back((month_of(time) - month_of(times[0])).count());
  return {std::round(usual_gap(months, share)), Spacing::Unit::months,
          ends ? 31 : static_cast<unsigned>(day)};
}

int weekday_of(double days) { return static_cast<int>(find_operation("weekday")->apply(days, 0)); }

void Timeline::learn_steps(std::span<const double> times, bool are_dates, double span,
                           const std::set<int>& unseen_weekdays, double share) {
  constexpr double kDaysToKnowWeekdays =
      25;  // From the Monday of a first week to the Friday of a fourth.
  spacing = spacing_of(times, are_dates, share);
  const bool may_skip = are_dates && spacing.unit == Spacing::Unit::own && spacing.step <= 1 &&
                        span >= kDaysToKnowWeekdays;
  skipped_weekdays = may_skip ? unseen_weekdays : std::set<int>();
}

std::int64_t Timeline::steps_per_season() const {
  const double days = season() == 7 ? 7 - static_cast<double>(skipped_weekdays.size()) : season();
  const double steps = std::round(days / step_length());
  return steps > 2 && steps <= 300 ? static_cast<std::int64_t>(steps) : 0;
}

double Timeline::season() const {
  const double step = step_length();
  if (step > 27 && step < 200) return 365.25;
  return step == 1 ? 7 : (step > 0 && step < 1 ? 1 : 0);
}

// The slack allows for months of unequal length, summer time, and times that were rounded.
std::optional<std::int64_t> Timeline::steps_between(double from, double to) const {
  constexpr double kSlack = 0.15, kSlackPerStep = 1e-3;
  double gap = to - from;
  if (!skipped_weekdays.empty()) {
    const double first = std::floor(from + utc_offset) + 1,
                 days = std::max(std::floor(to + utc_offset) - first, 0.0);
    double skipped = std::floor(days / 7) * static_cast<double>(skipped_weekdays.size());
    for (int k = 0; k < static_cast<int>(std::fmod(days, 7)); ++k)
      skipped += skipped_weekdays.contains(weekday_of(first + k)) ? 1 : 0;
    if (skipped > 0) gap = std::max(gap - skipped, spacing.step);
  }
  const double steps = gap / step_length(), whole = std::floor(steps + 0.5);
  if (!(whole >= 1 && whole < 1e12 && std::abs(steps - whole) <= kSlack + kSlackPerStep * whole))
    return {};
  return static_cast<std::int64_t>(whole);
}

std::vector<double> Timeline::after(double from, std::size_t steps) const {
  const double start = from + utc_offset;
  std::vector<double> times;
  times.reserve(steps);
  for (double k = 1; times.size() < steps; ++k) {
    double time = start + k * spacing.step;
    if (spacing.unit == Spacing::Unit::months) {
      const auto month =
          month_of(start) + chrono::months(static_cast<int>(std::min(k * spacing.step, 1e5)));
      const chrono::day day = std::min((month / chrono::last).day(), chrono::day(spacing.day));
      time = static_cast<double>(chrono::sys_days(month / day).time_since_epoch().count()) +
             (start - std::floor(start));
    }
    if (skipped_weekdays.empty() || !skipped_weekdays.contains(weekday_of(time))) {
      times.push_back(time - utc_offset);
    } else {  // On to the last step of that day.
      k += std::max(std::floor((std::floor(time) + 1 - time) / spacing.step) - 1, 0.0);
    }
  }
  return times;
}

}  // namespace basisfit
