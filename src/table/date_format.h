#pragma once

#include <optional>
#include <string>
#include <string_view>

// Dates in a format that the user gives, as for strptime. That function skips some fields and is
// lenient with others, and either would give wrong dates without a word.

namespace basisfit {

/// Refuses a format with fields that would not count, such as a week without its day.
void require_sound_format(const std::string& format);

struct FormattedDate {
  double days = 0;     ///< Since 1970-01-01 UTC; NaN if there is no such date.
  std::string remedy;  ///< If the format is to blame for that.
  double utc_offset = 0;
};

/// Nothing if the text is not in this format.
std::optional<FormattedDate> read_formatted_date(std::string_view text, const std::string& format);

/// The format of a date of digits, with `first` and `second` as its first fields: "%d/%m/%y %H:%M"
/// for 01/02/24 13:30. Nothing if the text is of another shape.
std::optional<std::string> format_of(std::string_view text, char first, char second);

}  // namespace basisfit
