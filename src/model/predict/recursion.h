#pragma once

#include <mutex>
#include "dataset/dataset.h"
#include "dataset/derived_inputs.h"
#include "dataset/history.h"
#include "design/block.h"
#include "model/model.h"

namespace basisfit {

/// Forecasts the rows that come after some time, each from the forecasts before it.
///
/// The rows are held in memory, and go in waves: the first step of every series, then the second.
class Recursion {
 public:
  /// What is made of the targets that are known after that time.
  enum class Targets {
    unseen,  ///< A test. A step without a row borrows the other inputs of the next row.
    seen     ///< They are used. Such a step has a forecast only if it needs no other inputs.
  };

  struct Row {
    std::uint32_t series, place = History::kNowhere;  ///< Nowhere for a step that has no row.
    std::int64_t step = 0;
    std::size_t first_cell = 0;
    const Schema* averaged_by = nullptr;  ///< As in `InputRows`.
    double response = NAN, weight = 1;
    /// On the target's scale and on the fitted one. NaN if its series has too short a past, and
    /// infinite if the forecasts have left the range in which the terms have a value.
    double value = NAN, fitted = NAN;
    std::size_t track = 0;
  };

  /// For one group of the history. The arguments must outlive it.
  Recursion(const Schema& schema, const History& history, std::uint32_t group, double origin,
            Targets targets);

  /// Takes those of the rows that need it. Any thread may call it.
  void add(const DesignBlock& block, std::size_t place_field);
  void add(Row row, std::span<const double> cells);

  /// May be repeated with other models of the same inputs, but no row can be added after it.
  void run(const Model& model);
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] const double* cells(const Row& row) const { return &cells_[row.first_cell]; }

 private:
  /// The targets of one series after its last known one.
  struct Track {
    std::uint32_t origin;  ///< A place.
    std::vector<double> targets = {};
  };

  void arrange();
  void add_missing_steps(Row next, std::int64_t after, double time);
  /// In steps.
  [[nodiscard]] std::int64_t lead_of(const Row& row) const;
  [[nodiscard]] double lag_of(const Row& row, const History::Lookup& lag) const;
  /// Returns false, and gives the row its value, if it cannot be forecast.
  bool set_lags(Row& row);

  const Schema& schema_;
  const History& history_;
  std::uint32_t group_;
  double origin_;
  Targets targets_;
  std::vector<History::Lookup> lags_;
  DerivedInputs derived_;
  std::vector<std::size_t> from_lags_;  ///< The derived inputs that follow from a lag.
  std::size_t width_;
  std::mutex mutex_;
  std::vector<Row> rows_;
  std::vector<double> cells_;
  std::vector<Track> tracks_;
};

/// The same rows, in which those after the origin of their group lack no lag of the target. The
/// values mean nothing, and serve the pass that adds the rows to a recursion.
Dataset with_stand_ins(const Dataset& rows, std::function<double(std::uint32_t group)> origin_of);

/// The same rows, with the lags that these recursions have run with.
Dataset::ChangeLags lags_of(std::span<const Recursion* const> recursions, const Schema& schema);

}  // namespace basisfit
