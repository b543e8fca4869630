#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "table/table.h"

namespace basisfit {

/// The columns asked for. Each entry of a list is one column, or several with commas between them.
struct ColumnChoice {
  std::optional<std::string> target;
  std::vector<std::string> inputs;
  std::vector<std::string> ignored;
  std::vector<std::string> categorical;
  bool log_target = false;
  bool by_terms = false;  ///< The inputs are those that --terms names.
};

/// The columns of these lists, each once. A name that holds a comma is not split.
std::vector<std::size_t> find_columns(const Table& table, const std::vector<std::string>& lists);

/// Settles the target, the inputs and how each is read. Levels and fills await the survey.
Schema choose_columns(Table& table, const ColumnChoice& choice, const RowRules& rules);

}  // namespace basisfit
