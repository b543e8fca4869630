#pragma once

#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "table/table.h"

namespace basisfit {

/// The fields that a schema and its rules read from one table. The inputs come first,
/// and then their UTC offsets.
struct FieldMap {
  FieldMap(Table& table, const Schema& schema, const RowRules& rules);

  std::vector<Field> fields;
  std::vector<std::string> names;  ///< Per field.

  /// The command chose the inputs, and so can impute them. It cannot if a model gave them.
  bool inputs_are_chosen = false;

  std::vector<bool> is_by_default;  ///< Per field: no one asked for its column by name.

  // Indices into `fields`.
  std::optional<std::size_t> target, offset, weight, error, time, time_offset, fold, condition;
  std::optional<std::size_t> place;  ///< In the history.
  std::vector<std::size_t> clusters, series, groups;
  /// One per target of the schema, but none for a target that is only predicted and is not there.
  std::vector<std::optional<std::size_t>> targets;
  std::optional<Comparison> test_rule;  ///< For the field `condition`.

  /// Null, or the same without the fields of --by. Those come last, and a group's rows are stored
  /// without them.
  std::shared_ptr<const FieldMap> of_group;

  [[nodiscard]] bool is_target(std::size_t field) const {
    return field >= first_target_ && field < end_of_targets_;
  }

 private:
  std::size_t first_target_ = 0, end_of_targets_ = 0;
};

/// As dates or as numbers. Text is an error.
Reading time_reading(Table& table, std::size_t column);

}  // namespace basisfit
