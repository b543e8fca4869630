#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace basisfit {

/// From one time of a series to the next.
struct Spacing {
  enum class Unit {
    own,  ///< The column's: days, for dates.
    months
  };

  double step = 0;  ///< 0 if there is only one time.
  Unit unit = Unit::own;
  /// Of each month; one that is too short has its last instead. So 31 stands for the ends of
  /// months.
  unsigned day = 0;
};

/// What a model remembers of the series that it was fitted to.
struct Timeline {
  std::string column;
  double last = 0;  ///< The time of the last training row.
  Spacing spacing = {};
  std::optional<double> horizon = {};  ///< How far ahead the backtest looked, if there was one.

  double utc_offset = 0;  ///< Of the clock that the last time is written in, by which the steps go.
  std::set<int> skipped_weekdays =
      {};  ///< Those that the series never has, as `weekday_of` gives them.

  /// The times that follow the last.
  [[nodiscard]] std::vector<double> ahead(std::size_t steps) const;
};

/// The usual step between distinct, ascending times.
Spacing spacing_of(std::span<const double> times, bool are_dates);

/// From 1 for Monday to 7 for Sunday.
int weekday_of(double days);

}  // namespace basisfit
