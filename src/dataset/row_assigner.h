#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "dataset/field_map.h"
#include "dataset/row_key.h"
#include "support/random.h"

namespace basisfit {

/// What became of the rows of one pass.
struct RowCounts {
  std::uint64_t read = 0;
  std::uint64_t training = 0;
  std::uint64_t test = 0;
  std::uint64_t dropped = 0;           ///< For a missing value.
  std::vector<std::uint64_t> missing;  ///< Per field, in the dropped rows.
  /// Per input, in those that have all the columns which were asked for by name.
  std::vector<std::uint64_t> cost;
  std::uint64_t dropped_by_default = 0;  ///< The count of those rows.
  std::vector<std::string> fold_labels;  ///< Of a fold column, by fold.
  bool has_inner_targets = false;        ///< Some target is at neither end of its family's range.
  /// Rows that lack nothing but lags. They are not among the dropped.
  std::uint64_t without_lags = 0;
  std::uint64_t without_past = 0;  ///< Those of them that come after a model's last time.
};

/// Sends each row to a fold, to the test set or nowhere. Must see the blocks in order.
class RowAssigner {
 public:
  RowAssigner(const Schema& schema, const RowRules& rules, const FieldMap& field_map);

  std::vector<RowKey> assign(const Block& block);
  [[nodiscard]] const RowCounts& counts() const { return counts_; }

  /// True if nothing but a gap can keep a row from training, in a fold that is drawn for it.
  [[nodiscard]] bool trains_on_complete_rows() const;

 private:
  bool lacks_a_value(const Block& block, std::size_t row);
  bool lacks_a_lag(const Block& block, std::size_t row);
  [[nodiscard]] bool is_for_training_only(std::size_t field) const;
  [[nodiscard]] bool is_named_as_test(const Block& block, std::size_t row) const;
  [[nodiscard]] bool has_weight(const Block& block, std::size_t row) const;
  void require_usable_error(const Block& block, std::size_t row) const;
  void require_positive_target(const Block& block, std::size_t row) const;
  void require_targets_in_range(const Block& block, std::size_t first, std::size_t end);
  [[nodiscard]] bool meets_condition(const Block& block, std::size_t row) const;
  void place(RowKey& key, const Block& block, std::size_t row);
  Role role_of(const Block& block, std::size_t row);
  bool is_test_row(const Block& block, std::size_t row);
  bool is_held_out(const Block& block, std::size_t row);
  bool next_is_held_out();
  std::uint32_t next_fold() {
    if (next_in_order_ == fold_order_.size()) shuffle_folds();
    return fold_order_[next_in_order_++];
  }
  void shuffle_folds();
  std::uint32_t fold_of(const Block& block, std::size_t row);
  std::uint32_t labelled_fold(const Block& block, std::size_t row);

  const Schema& schema_;
  const RowRules& rules_;
  const FieldMap& field_map_;
  RowCounts counts_;

  Random fold_draws_;
  std::vector<std::uint32_t> fold_order_;  ///< Shuffled anew for each run of as many rows.
  std::size_t next_in_order_;
  std::map<std::string, std::uint32_t> fold_of_label_;

  Random holdout_draws_, share_draws_;
  std::uint64_t rows_dealt_ = 0;
  std::uint64_t strata_ = 0;
  std::uint64_t stratum_end_ = 0;
  std::uint64_t held_row_ = 0;
  std::vector<bool> dealt_;  ///< Whether the row at each position of a group is held out.
  std::unordered_map<std::string, std::uint64_t> dealt_by_group_;
};

}  // namespace basisfit
