#include "table/date_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <limits>

#include "support/error.h"
#include "table/numbers.h"
#include "table/read_options.h"

namespace basisfit {
namespace {

/// The letters of a format's fields: "dmY" for %d/%m/%Y and %-d/%Om/%Y.
class FormatFields {
 public:
  explicit FormatFields(std::string_view format) {
    for (auto at = format.find('%'); at != format.npos; at = format.find('%', at + 1)) {
      at = format.find_first_not_of("EO-_^#0123456789", at + 1);
      if (at == format.npos) break;
      letters_ += format[at];
    }
  }

  [[nodiscard]] bool has(std::string_view any) const {
    return letters_.find_first_of(any) != std::string::npos;
  }
  [[nodiscard]] bool repeats(char letter) const { return std::ranges::count(letters_, letter) > 1; }

 private:
  std::string letters_;
};

/// strptime takes fewer digits than a field has, and any number as seconds, which would make dates
/// of all columns of numbers.
bool is_date_of_digits(const std::string& text, const std::string& format, const std::tm& time) {
  if (format.starts_with("%s")) return time.tm_year >= 73 && time.tm_year < 300;
  std::array<char, 32> written{};
  return std::strftime(written.data(), written.size(), format.c_str(), &time) == text.size();
}

/// strptime skips the name of a zone.
bool is_in_utc(std::string_view text) {
  return text.find("UTC") != text.npos || text.find("GMT") != text.npos || text.ends_with('Z');
}

}  // namespace

void require_sound_format(const std::string& format) {
  const FormatFields fields(format);
  const bool has_day = fields.has("dejFDxcs") || (fields.has("UW") && fields.has("aAuw"));
  if (fields.has("Gg") ? !fields.has("YyFDxcs") : fields.has("UWV") && !has_day) {
    throw UsageError(
        fmt::format("{}: the week in this format would be ignored", option::kDateFormat),
        "weeks written as 2024-W05 or 2024-W05-2 need no format; %U and %W need a "
        "weekday, such as %u");
  }
  if (fields.has("pP") && fields.has("HkTR")) {
    throw UsageError(fmt::format("{}: AM and PM would be ignored beside an hour of 0 to 23",
                                 option::kDateFormat),
                     "write the hour as %I");
  }
  if (fields.repeats('m') || fields.repeats('M') ||
      (fields.has("M") && fields.has("Yy") && !fields.has("HIklmbBhj"))) {
    throw UsageError(fmt::format("{}: months and minutes are mixed up", option::kDateFormat),
                     "%m is the month, and %M the minute");
  }
}

std::optional<FormattedDate> read_formatted_date(std::string_view text, const std::string& format) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if (format.empty() || format == kNoDateFormat) return std::nullopt;
  const std::string cell(text);
  std::tm time{};
  time.tm_year = 70;
  time.tm_mday = 1;
  const char* const stop = strptime(cell.c_str(), format.c_str(), &time);
  if (stop == nullptr) return std::nullopt;
  if (read_plain_number(cell, '.') && !is_date_of_digits(cell, format, time)) return std::nullopt;
  std::optional<double> fraction = 0;
  if (const std::string_view rest = stop; !rest.empty()) {
    const bool is_fraction = (rest[0] == '.' || rest[0] == ',') &&
                             rest.find_first_not_of("0123456789", 1) == rest.npos &&
                             (format.ends_with("%S") || format.ends_with("%T") || format == "%s");
    fraction = is_fraction ? read_plain_number(rest, rest[0]) : std::nullopt;
  }
  if (!fraction) return std::nullopt;

  const FormatFields fields(format);
  const int year = time.tm_year + 1900;
  if (fields.has("YF") && year < 100 && cell.find(fmt::format("{:04}", year)) == cell.npos) {
    return FormattedDate{kNone, fmt::format("in {}, %Y is a year of four digits and %y one of two",
                                            option::kDateFormat)};
  }
  if (fields.has("Z") && !fields.has("z") && !is_in_utc(cell)) {
    return FormattedDate{
        kNone,
        fmt::format(
            "the name of a zone does not tell its offset; write the zone as +01:00, with %z in {}",
            option::kDateFormat)};
  }
  if (fields.has("Il") && !fields.has("pP") && time.tm_hour == 0) {
    return FormattedDate{kNone,
                         "without %p, 12 o'clock may be noon or midnight; write the hour as %H"};
  }
  const auto date = std::chrono::year(year) / (time.tm_mon + 1) / time.tm_mday;
  if (!date.ok() || time.tm_mday < 1) return FormattedDate{kNone, {}};
  const long seconds = 3600 * time.tm_hour + 60 * time.tm_min + time.tm_sec - time.tm_gmtoff;
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return FormattedDate{
      double(days) + (double(seconds) + *fraction) / 86400, {}, double(time.tm_gmtoff) / 86400};
}

std::optional<std::string> format_of(std::string_view text, char first, char second) {
  const bool has_half_day = text.ends_with("AM") || text.ends_with("PM");
  const std::array fields{first, second, 'Y', has_half_day ? 'I' : 'H', 'M', 'S'};
  std::string format;
  std::string_view rest = text.substr(0, text.size() - (has_half_day ? 2 : 0));
  for (const char field : fields) {
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (digits == 0) break;
    const std::size_t next = std::min(rest.find_first_not_of("-/.:, T", digits), rest.size());
    format += {'%', field == 'Y' && digits == 2 ? 'y' : field};
    if (field != 'S' || has_half_day) format += rest.substr(digits, next - digits);
    rest.remove_prefix(next);
  }
  if (has_half_day) format += "%p";
  const auto date = read_formatted_date(text, format);
  return date && FormatFields(format).has("Yy") ? std::optional(format) : std::nullopt;
}

}  // namespace basisfit
