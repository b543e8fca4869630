#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "table/block.h"
#include "table/read_options.h"

namespace basisfit {

constexpr std::size_t kDefaultFolds = 10;
constexpr std::size_t kMostFolds = 100'000;

class History;

/// What a table's rows are read for.
enum class Purpose {
  fit,
  test,     ///< All are test rows.
  predict,  ///< Likewise, but they need no target.
};

enum class Missing { drop, error, impute };

/// What to make of a level that the schema lacks.
enum class Unseen { error, missing, baseline, average };

/// One step of a backtest: the rows up to `origin` are fitted, and those from there to `end`
/// tested.
struct Window {
  double origin, end;
  std::uint32_t number = 0;  ///< 1 for the latest.
};

/// Which rows count, for how much, and where each goes. Columns are names or numbers, as typed.
struct RowRules {
  Purpose purpose = Purpose::fit;
  Missing missing = Missing::drop;
  bool expects_gaps = false;  ///< The user chose `missing`, so dropped rows need no warning.
  Unseen unseen = Unseen::error;
  /// By the name of a category or its column, the level that comes first.
  std::map<std::string, std::string> baselines;
  std::optional<std::string> weight_column;
  std::optional<std::string> error_column;  ///< Known standard deviations, in place of weights.
  std::vector<std::string> cluster_columns;
  std::vector<std::string> group_columns;
  /// A row that lacks the target still takes its turn in the holdout, so that all targets share
  /// one.
  bool has_other_targets = false;
  std::optional<std::string> time_column;
  std::vector<std::string> series_columns;
  std::shared_ptr<const History> history;  ///< Of the same table, if the schema has lags.
  bool bridges_lags = false;  ///< A lag that falls into a short gap takes an earlier value.

  std::size_t folds = 1;  ///< Dealt at random, unless there is a fold column.
  std::optional<std::string> fold_column;
  std::optional<std::size_t> fold_input;  ///< A category whose levels are dealt to the folds whole.
  /// In place of all those, a row's fold is the count of these ascending times that it comes after.
  std::vector<double> origins;
  std::uint64_t seed = 1;

  double holdout = 0;  ///< The share of rows that form the test set.
  std::optional<Condition> test_where;
  /// Splits the training rows by time. Later rows and the test set are then left out.
  std::optional<Window> window;
  /// Likewise, but this fold is the test set, and the others are one.
  std::optional<std::uint32_t> held_fold;
  /// A trial takes this share of the training rows, scattered through the file, and no test rows.
  std::optional<double> trial_share;
  /// Where only a rough answer is wanted, kept rows may be read one block in so many.
  std::size_t block_step = 1;
  /// By their numbers, training rows that a fit leaves out once they have been dealt their folds.
  std::shared_ptr<const std::vector<bool>> set_aside;

  [[nodiscard]] bool has_test_set() const { return test_where || holdout > 0; }
  [[nodiscard]] bool is_split() const { return window || held_fold; }
};

}  // namespace basisfit
