#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "dataset/field_map.h"
#include "support/random.h"

namespace basisfit {

/// Where a row goes: a fold, numbered from 0, or one of the two below.
using Group = std::int32_t;
constexpr Group kTestSet = -1;
constexpr Group kLeftOut = -2;

/// What became of the rows of one pass.
struct RowCounts {
  std::uint64_t read = 0;
  std::uint64_t training = 0;
  std::uint64_t test = 0;
  std::uint64_t dropped = 0;             ///< For a missing value.
  std::vector<std::uint64_t> missing;    ///< Per field, in the dropped rows.
  std::vector<std::string> fold_labels;  ///< Of a fold column, by group.
};

/// Sends each row to a fold, to the test set or nowhere. Must see the blocks in order.
class RowAssigner {
 public:
  RowAssigner(const Schema& schema, const RowRules& rules, const FieldMap& layout);

  std::vector<Group> deal(const Block& block);
  [[nodiscard]] const RowCounts& tally() const { return tally_; }

 private:
  bool lacks_a_value(const Block& block, std::size_t row);
  [[nodiscard]] bool has_weight(const Block& block, std::size_t row) const;
  void require_positive_target(const Block& block, std::size_t row) const;
  [[nodiscard]] bool meets_condition(const Block& block, std::size_t row) const;
  bool next_is_held_out();
  Group next_fold();
  Group labelled_fold(const Block& block, std::size_t row);

  const Schema& schema_;
  const RowRules& rules_;
  const FieldMap& layout_;
  RowCounts tally_;

  Random fold_draws_;
  std::vector<Group> deck_;
  std::size_t dealt_ = 0;
  std::map<std::string, Group> fold_of_label_;

  Random holdout_draws_;
  std::uint64_t strata_ = 0;
  std::uint64_t stratum_end_ = 0;
  std::uint64_t held_row_ = 0;
};

}  // namespace basisfit
