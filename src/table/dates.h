#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

namespace basisfit {

/// The orders in which a date such as 01/02/03 may be meant.
enum DateOrder { kDayFirst, kMonthFirst, kYearFirst, kDateOrders };
using DateOrders = std::bitset<kDateOrders>;

/// Text in the shape of a date, as days since 1970-01-01 UTC.
struct DateText {
  std::array<double, kDateOrders> days{};  ///< By order; NaN where there is no such date.
  double utc_offset = 0;                   ///< The days by which its clock is ahead of UTC.
  bool short_year = false;                 ///< Two digits, which stand for 1969 to 2068.
  bool year_is_usually_last = false;       ///< As in 30/01/24, but not in 30-01-24.
  bool time_only = false;                  ///< A time of day, as a fraction of a day.
};

/// Tries `format` (as for strptime) if there is one, and then the usual spellings.
std::optional<DateText> read_date(std::string_view text, const std::string& format);

/// The days of 20240130, or of 202401, from 1900 to 2099.
std::optional<double> read_compact_date(std::string_view text);

/// A date or time as it is typed in a flag or a formula: in ISO 8601, or compact.
struct TypedDate {
  double days, utc_offset;
};
std::optional<TypedDate> typed_date(std::string_view text);

/// "2024-01-30", or "2024-01-30T12:00:00Z" if `days` is not whole. With an offset it is
/// "2024-01-30T04:00:00-08:00".
std::string iso_date(double days, double utc_offset = 0);

}  // namespace basisfit
