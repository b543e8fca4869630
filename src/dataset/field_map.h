#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "table/table.h"

namespace basisfit {

/// The fields that a schema and its rules read from one table. The inputs come first.
struct FieldMap {
  FieldMap(Table& table, const Schema& schema, const RowRules& rules);

  std::vector<Field> fields;
  std::vector<std::string> names;  ///< Per field.

  /// The command chose the inputs, and so can impute them. It cannot if a model gave them.
  bool inputs_are_chosen = false;

  // Indices into `fields`.
  std::optional<std::size_t> target, weight, error, time, fold, condition;
  std::vector<std::size_t> clusters, groups;
  /// One per target of the schema, but none for a target that is only predicted and is not there.
  std::vector<std::optional<std::size_t>> targets;
  double condition_value = 0;  ///< If the condition's column holds numbers or dates.
  std::string condition_text;  ///< If it holds text: composed, as the cells are.
};

}  // namespace basisfit
