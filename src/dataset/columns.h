#pragma once

#include <optional>
#include <set>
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
  bool by_terms = false;   ///< The inputs are those that --terms names.
  bool with_rest = false;  ///< And after them, those that would be chosen by default.
  std::vector<std::string> absorbed = {};
  const Loss* loss = nullptr;  ///< Null to leave it to the target.
  bool has_basis = false;      ///< The inputs that are asked for by name go into a basis.
  // What a formula does with the table's columns.
  std::set<std::size_t> as_numbers = {};  ///< They are in arithmetic or a basis.
  std::set<std::size_t> only_as_levels = {};
  std::vector<Field> also_read = {};  ///< Fields that it will add to the schema.
  bool has_lags = false;
  std::vector<std::string> instruments = {};  ///< Columns that are inputs only if they are named.
  /// If only the groups' columns hold text, it is left to the caller to unify their cases.
  bool defers_groups = false;
};

/// The columns of these lists, each once. x* is a pattern and a..f a range, but an exact name wins,
/// even if it holds a comma.
std::vector<std::size_t> find_columns(const Table& table, const std::vector<std::string>& lists);

/// True if `name` fits a pattern in which * stands for any text.
bool fits_pattern(std::string_view name, std::string_view pattern);

/// Settles the target, the inputs and how each is read. Levels and fills await the survey.
/// If a column holds text, the rows are parsed and kept.
Schema choose_columns(Table& table, const ColumnChoice& choice, const RowRules& rules);

/// Makes one level of North and north in each column of text that is in use.
void unify_cases(Table& table, Schema& schema, const std::vector<Field>& fields);

}  // namespace basisfit
