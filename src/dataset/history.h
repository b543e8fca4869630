#pragma once

#include <functional>
#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "dataset/timeline.h"
#include "table/table.h"

namespace basisfit {

/// The target, and then the other columns that have lags.
std::vector<std::string> lagged_columns(const Schema& schema);

/// The lagged columns of a table, sorted by series and time, with each row's step. A row's number
/// in that order is its *place*. Each group has its own series and its own steps.
class History {
 public:
  static constexpr std::uint32_t kNowhere = UINT32_MAX;

  /// A group's steps, and the rows that came before the table's.
  using EarlierOf = std::function<Timeline(const GroupKey&)>;

  /// Keeps the table's rows, and takes a pass. Without `earlier_of`, it learns the steps.
  History(Table& table, const Schema& schema, const RowRules& rules,
          const EarlierOf& earlier_of = {});
  /// Of a model's past alone, with its series in that order.
  History(const Schema& schema, const Timeline& timeline);

  /// A lag, as this history reads it.
  struct Lookup {
    std::size_t input, column;  ///< The target's column is 0.
    std::int64_t first, last;
  };
  [[nodiscard]] std::vector<Lookup> lookups(const Schema& schema) const;
  /// NaN if one of its steps is a gap that is not bridged.
  [[nodiscard]] double lag_at(std::uint32_t place, const Lookup& lag) const;
  /// Writes the lags and the places of a block, whose first row has this number in the table.
  void fill(Block& block, std::uint64_t first_row, std::span<const Lookup> lags,
            std::size_t place_field) const;

  [[nodiscard]] std::uint32_t find(std::uint32_t series, std::int64_t step) const;
  [[nodiscard]] double value(std::size_t column, std::uint32_t place) const {
    return place == kNowhere ? NAN : values_[column][place];
  }
  [[nodiscard]] double time(std::uint32_t place) const { return times_[place]; }
  [[nodiscard]] std::int64_t step(std::uint32_t place) const { return steps_[place]; }
  [[nodiscard]] std::uint32_t series(std::uint32_t place) const { return series_of_[place]; }
  [[nodiscard]] std::uint32_t group(std::uint32_t place) const {
    return series_[series(place)].group;
  }
  [[nodiscard]] std::int64_t last_step(std::uint32_t series) const {
    return steps_[series_[series].end - 1];
  }
  /// The latest place of its series before this one that has a target.
  [[nodiscard]] std::uint32_t known_before(std::uint32_t place) const {
    return place == series_[series(place)].first ? kNowhere : latest_known_[place - 1];
  }
  /// The same up to a time, and the first of all.
  [[nodiscard]] std::uint32_t known_until(std::uint32_t series, double time) const;
  [[nodiscard]] std::uint32_t first_known(std::uint32_t series) const;
  /// The time of a group's latest target up to a time.
  [[nodiscard]] double last_known(std::uint32_t group, double time) const;
  /// The target at a step or, in a gap, on the line between its neighbours.
  [[nodiscard]] double bridged_target(std::uint32_t series, std::int64_t step) const;

  [[nodiscard]] const TextIndex& groups() const { return groups_; }
  /// Without a past. Its `last` is that of the earlier rows, or infinite.
  [[nodiscard]] const Timeline& timeline(std::uint32_t group) const { return timelines_[group]; }
  /// With the past that the schema's lags need to go on from the targets up to some time.
  [[nodiscard]] Timeline timeline_until(std::uint32_t group, double time,
                                        const Schema& schema) const;

 private:
  struct Series {
    GroupKey name;
    std::uint32_t group, first = 0, end = 0;
  };
  struct Rows;

  Rows read(Table& table, const Schema& schema, const RowRules& rules);
  void add_earlier(Rows& rows, const std::vector<Timeline>& earlier) const;
  void sort(const Rows& rows, const std::function<void(std::size_t row)>& refuse_repeat);
  [[nodiscard]] double unbridged_lag(std::uint32_t place, const Lookup& lag) const;
  /// The value at a step or, in a gap, a season before it, or else the latest of the last few
  /// steps.
  [[nodiscard]] double value_or_earlier(std::size_t column, std::uint32_t series,
                                        std::int64_t step) const;
  /// Returns a place whose time fits no step, or `kNowhere`.
  std::uint32_t count_steps(std::uint32_t group);
  std::uint32_t learn_steps(std::uint32_t group);

  std::vector<std::string> columns_;
  bool bridges_ = false, are_dates_ = false;
  TextIndex groups_;
  std::vector<Timeline> timelines_;
  std::vector<std::vector<std::uint32_t>> series_of_group_;
  std::vector<Series> series_;
  std::vector<std::uint32_t> place_of_row_;
  // By place.
  std::vector<double> times_, utc_offsets_;
  std::vector<std::int64_t> steps_;
  std::vector<std::uint32_t> series_of_, latest_known_;
  std::vector<std::vector<double>> values_;
};

/// The rules with a history of the table, if the schema has lags.
RowRules with_history(RowRules rules, Table& table, const Schema& schema,
                      const History::EarlierOf& earlier_of = {});

}  // namespace basisfit
