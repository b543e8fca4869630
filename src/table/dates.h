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
  bool short_year = false;                 ///< Two digits, which stand for 1969 to 2068.
  bool year_is_usually_last = false;       ///< As in 30/01/24, but not in 30-01-24.
  bool time_only = false;                  ///< A time of day, as a fraction of a day.
};

/// Tries `format` (as for strptime) if there is one, and then the usual spellings.
std::optional<DateText> read_date(std::string_view text, const std::string& format);

/// True for eight digits that could be a year, a month and a day.
bool is_basic_date(std::string_view text);

/// Days since 1970-01-01 UTC of an ISO 8601 date or time.
std::optional<double> parse_iso_date(std::string_view text);

/// "2024-01-30", or "2024-01-30T12:00:00Z" if `days` is not whole.
std::string iso_date(double days);

}  // namespace basisfit
