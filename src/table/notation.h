#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/dates.h"

namespace basisfit {

/// How the numbers or dates of a column are written. A model keeps it, so that 1.200 and 01/02/2024
/// mean in new rows what they meant in the training rows. What is unset was not shown.
struct Notation {
  char decimal = 0;
  bool is_assumed = false;  ///< All its numbers could as well have the other decimal mark.
  char delimiter = 0;       ///< Of the file that had this decimal mark.
  std::optional<std::string> unit_sign;  ///< "$", "%", or "" for bare numbers.
  std::string date_format;
  std::optional<DateOrder> date_order;
  std::optional<bool> has_days;  ///< Its dates are days of the calendar, and not times alone.

  bool operator==(const Notation&) const = default;
};

/// True if numbers with these unit signs are not on one scale: 10% and 0.1, or $5 and €5.
/// A bare 5 may stand for $5.
inline bool units_conflict(std::string_view a, std::string_view b) {
  return a != b && (a == "%" || b == "%" || (!a.empty() && !b.empty()));
}

}  // namespace basisfit
