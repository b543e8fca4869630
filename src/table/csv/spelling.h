#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/dates.h"
#include "table/known_levels.h"
#include "table/level_spelling.h"

namespace basisfit {

/// How the cells of one column of one file are read. It is settled before a block is parsed, from
/// the start of the file. A cell further down may raise a question that only the whole file can
/// answer; the two members that are optional hold those answers once it has been read.
struct ColumnSpelling {
  char decimal = '.';
  /// The decimal mark of a cell that holds the other mark; 0 if the file does not tell.
  std::optional<char> decimal_beside_other = '.';
  /// Numbers such as 1.234 are read with a decimal point, though nothing shows that it is one.
  bool assumes_point = false;
  /// The first rows have only whole numbers, and it takes the whole file to say what a point is.
  bool doubts_points = false;
  /// "$", "%" or ""; nothing if the column has shown no number but 0.
  std::optional<std::string_view> unit_sign;

  const CaseSpellings* cases = nullptr;  ///< Of a category whose case does not count.
  const KnownLevels* known = nullptr;    ///< Of a category that is being kept.

  std::string date_format;
  bool has_days = true;    ///< Its dates are days of the calendar, and not times alone.
  DateOrders date_orders;  ///< Those in which the first dates may be meant.
  std::optional<DateOrders> final_date_orders;

  [[nodiscard]] char other_mark() const { return decimal == '.' ? ',' : '.'; }
};

/// Thrown at a cell that the spelling cannot decide until the whole file has been read.
struct NeedsWholeFile {};

}  // namespace basisfit
