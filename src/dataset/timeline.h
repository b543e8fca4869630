#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include "dataset/groups.h"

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

/// The last rows of one series, as far back as a model's lags reach.
struct SeriesPast {
  GroupKey name;
  std::vector<double> times;
  std::vector<std::vector<double>> values;  ///< For each of `lagged_columns`.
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

  std::vector<SeriesPast> past = {};  ///< If the model has lags.

  /// Sets the spacing and the skipped weekdays from some distinct, ascending times, as they are
  /// written. The step is the gap that this `share` of the gaps are below. The whole series is
  /// `span` long.
  void learn_steps(std::span<const double> times, bool are_dates, double span,
                   const std::set<int>& unseen_weekdays, double share = 0.5);

  /// The times that follow one.
  [[nodiscard]] std::vector<double> after(double from, std::size_t steps) const;
  /// Nothing if that is no whole number above 0.
  [[nodiscard]] std::optional<std::int64_t> steps_between(double from, double to) const;
  /// In days, or in the column's unit.
  [[nodiscard]] double step_length() const {
    return spacing.step * (spacing.unit == Spacing::Unit::months ? 365.25 / 12 : 1);
  }
  /// Of dates, the days after which they repeat: a day of hours, a week of days, a year of months.
  /// Or 0.
  [[nodiscard]] double season() const;
  /// The same in steps, if that is from 3 to 300. Otherwise 0.
  [[nodiscard]] std::int64_t steps_per_season() const;
  [[nodiscard]] bool is_of_working_days() const {
    return !skipped_weekdays.empty() && spacing.step == 1;
  }
};

/// The usual step between distinct, ascending times.
Spacing spacing_of(std::span<const double> times, bool are_dates, double share = 0.5);

/// From 1 for Monday to 7 for Sunday.
int weekday_of(double days);

}  // namespace basisfit
