#include "table/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include <fmt/compile.h>
#include "table/date_format.h"
#include "table/missing.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

constexpr double kNoDate = std::numeric_limits<double>::quiet_NaN();
constexpr double kSecondsPerDay = 86400;
constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};

/// A number in a date, or a month's name, which has no digits.
struct DatePart {
  int value = 0;
  int digits = 0;

  [[nodiscard]] bool is_name() const { return digits == 0 && value > 0; }
  [[nodiscard]] bool is_short() const { return digits == 1 || digits == 2; }
  [[nodiscard]] bool is_absent() const { return digits == 0 && value == 0; }
  [[nodiscard]] bool is_usual_year() const { return digits == 4 && value > 1500 && value < 2200; }
  [[nodiscard]] int year() const {
    return digits == 4 ? value : value + (value < 69 ? 2000 : 1900);
  }
};

/// Takes the pieces of a date from the front of a text.
struct DateScanner {
  std::string_view rest;

  /// Takes one of these characters and returns it, or 0.
  char take(std::string_view choices) {
    if (rest.empty() || std::ranges::find(choices, rest[0]) == choices.end()) return 0;
    const char taken = rest[0];
    rest.remove_prefix(1);
    return taken;
  }

  bool take_word(std::string_view word) {
    if (!same_word(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  DatePart number(int most_digits) {
    DatePart part;
    for (; part.digits < most_digits && !rest.empty() && rest[0] >= '0' && rest[0] <= '9';
         rest.remove_prefix(1)) {
      part = {10 * part.value + (rest[0] - '0'), part.digits + 1};
    }
    return part;
  }

  /// Takes one of `names` or its first three letters or more, and returns its place from 1, or 0.
  template <std::size_t N>
  int name(const std::array<std::string_view, N>& names) {
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    const std::size_t length = std::ranges::find_if_not(rest, is_letter) - rest.begin();
    for (std::size_t i = 0; i < N && length >= 3; ++i) {
      if (length <= names[i].size() && take_word(names[i].substr(0, length))) return int(i) + 1;
    }
    return 0;
  }

  DatePart part() {
    const DatePart digits = number(8);
    if (digits.is_absent()) return {name(kMonths), 0};
    if (digits.is_short()) take_word("st") || take_word("nd") || take_word("rd") || take_word("th");
    return digits;
  }

  /// Takes "-", "/", ".", ", ", ". " or one or two spaces, and returns its last character, or 0.
  char separator() {
    return take_word(", ") || take_word(". ") || take_word("  ") ? ' ' : take("-/. ");
  }
};

double days_of(int year, int month, int day) {
  if (month > 12 || day > 31) return kNoDate;
  const auto date = std::chrono::year(year) / month / day;
  return date.ok() ? double(std::chrono::sys_days(date).time_since_epoch().count()) : kNoDate;
}

double days_of_basic_date(int digits) {
  return days_of(digits / 10000, digits / 100 % 100, digits % 100);
}

DateText in_any_order(double days) { return {.days = {days, days, days}}; }

/// Week 1 is the one that holds 4 January. A week belongs to the year of its Thursday.
double days_of_week(int year, int week, int weekday) {
  const std::chrono::sys_days fourth = std::chrono::year(year) / 1 / 4;
  const int first_monday = 1 - int(std::chrono::weekday(fourth).iso_encoding());
  if (week < 1 || week > 53 || weekday < 1 || weekday > 7) return kNoDate;
  const double monday = days_of(year, 1, 4) + first_monday + 7 * (week - 1);
  return monday + 3 > days_of(year, 12, 31) ? kNoDate : monday + (weekday - 1);
}

/// 2024-01, 1/2024, Jan 2024. In Jan-24 the number could be a day or a year.
std::optional<DateText> month_of(DatePart a, char mark, DatePart b) {
  const bool numeric = mark == '-' || mark == '/';
  if (a.digits == 4 && (b.is_name() || (numeric && b.value <= 12 &&
                                        (b.digits == 2 || (b.digits == 1 && a.is_usual_year()))))) {
    return in_any_order(days_of(a.value, b.value, 1));
  }
  if (b.digits == 4 &&
      (a.is_name() || (numeric && a.is_short() && a.value <= 12 && b.value > 1500))) {
    return in_any_order(days_of(b.value, a.value, 1));
  }
  if ((a.is_name() && b.is_short()) || (a.is_short() && b.is_name())) return in_any_order(kNoDate);
  return std::nullopt;
}

std::optional<DateText> day_of(DatePart a, char mark, DatePart b, DatePart c) {
  const bool named = a.is_name() || b.is_name();
  if ((mark == ' ' && !named) || !(b.is_short() || b.is_name())) return std::nullopt;
  if (a.digits == 4 && c.is_short()) return in_any_order(days_of(a.value, b.value, c.value));
  if (!(a.is_short() || a.is_name()) || (c.digits != 2 && c.digits != 4)) return std::nullopt;
  const bool short_year = c.digits == 2;
  const bool all_pairs = short_year && a.digits == 2 && b.digits == 2;
  DateText date{.days = {days_of(c.year(), b.value, a.value), days_of(c.year(), a.value, b.value),
                         all_pairs ? days_of(a.year(), b.value, c.value) : kNoDate},
                .short_year = short_year,
                .year_is_usually_last = all_pairs && mark != '-'};
  if (named) {
    date.days.fill(date.days[a.is_name() ? kMonthFirst : kDayFirst]);
  } else if (short_year) {
    // 18.00.00 is a time and 45-67-89 a code.
    if (std::ranges::all_of(date.days, [](double d) { return std::isnan(d); })) return std::nullopt;
  }
  return date;
}

std::optional<DateText> quarter_of(DatePart year, DatePart quarter) {
  if (year.digits != 4 || quarter.value < 1 || quarter.value > 4) return std::nullopt;
  return in_any_order(days_of(year.value, 3 * quarter.value - 2, 1));
}

/// What follows the year in 2024-W05-2, 2024W052, 2024-Q1, 2024M01 or 2024年1月30日.
std::optional<DateText> take_lettered_part(DateScanner& in, DatePart year) {
  if (in.take_word("年")) {
    const int month = in.number(2).value;
    const int day = in.take_word("月") && !in.rest.empty() ? in.number(2).value : 1;
    in.take_word("日");
    return in_any_order(days_of(year.value, month, day));
  }
  in.take("- ");
  const char letter = in.take("WQMwqm");
  const DatePart number = in.number(2);
  if (letter == 0 || number.is_absent()) return std::nullopt;
  if (letter == 'Q' || letter == 'q') return quarter_of(year, number);
  if (letter == 'M' || letter == 'm') return in_any_order(days_of(year.value, number.value, 1));
  in.take("-");
  const DatePart weekday = in.number(1);
  return in_any_order(
      days_of_week(year.value, number.value, weekday.is_absent() ? 1 : weekday.value));
}

std::optional<DateText> take_calendar_date(DateScanner& in) {
  if (in.take("Q") != 0) {
    const DatePart quarter = in.number(1);
    in.separator();
    return quarter_of(in.number(4), quarter);
  }
  if (in.name(kWeekdays) != 0) in.separator();
  const DatePart a = in.part();
  if (a.is_absent()) return std::nullopt;
  if (a.digits == 8 && in.rest.find_first_of("T:") != std::string_view::npos) {
    return in_any_order(days_of_basic_date(a.value));
  }
  if (DateScanner ahead = in; a.is_usual_year()) {
    if (const auto date = take_lettered_part(ahead, a)) {
      in = ahead;
      return date;
    }
  }
  const char mark = in.separator();
  const DatePart b = in.part();
  if (b.is_absent() || (mark == 0 && !(a.is_short() && b.is_name()))) return std::nullopt;
  if (in.rest.empty()) return month_of(a, mark, b);
  if (in.separator() != mark) return std::nullopt;
  return day_of(a, mark, b, in.number(8));
}

/// The seconds by which Z, UTC, +02 or -05:30 is ahead of UTC; NaN if there is no such zone.
double take_zone(DateScanner& in) {
  in.take(" ");
  in.take_word("Z") || in.take_word("UTC") || in.take_word("GMT");
  const char sign = in.take("+-");
  if (sign == 0) return 0;
  const DatePart hours = in.number(2);
  in.take(":");
  const int minutes = in.number(2).value;
  if (hours.is_absent() || hours.value > 14 || minutes > 59) return kNoDate;
  return (sign == '-' ? -60 : 60) * (60 * hours.value + minutes);
}

double take_fraction(DateScanner& in) {
  if (in.rest.empty() || (in.rest[0] != '.' && in.rest[0] != ',')) return 0;
  const std::string_view text = in.rest.substr(0, in.rest.find_first_not_of("0123456789", 1));
  in.rest.remove_prefix(text.size());
  return read_plain_number(text, text[0]).value_or(kNoDate);
}

struct TimeOfDay {
  double seconds;  ///< Since midnight UTC; NaN unless the time is all that is left.
  double zone = 0;
};

TimeOfDay time_of_day(DateScanner in) {
  const DatePart hour = in.number(2);
  in.take(":.");
  const DatePart minute = in.number(2);
  in.take(":.");
  const DatePart second = in.number(2);
  const double fraction = second.is_absent() ? 0 : take_fraction(in);
  in.take(" ");
  const bool afternoon = in.take_word("PM");
  const bool twelve_hours = afternoon || in.take_word("AM");
  const int hours = twelve_hours ? hour.value % 12 + (afternoon ? 12 : 0) : hour.value;
  const double zone = take_zone(in);
  if (!in.rest.empty() || hour.is_absent() || hour.value > (twelve_hours ? 12 : 24) ||
      (hours == 24 && minute.value + second.value > 0) || minute.digits == 1 || minute.value > 59 ||
      second.value > 60) {
    return {kNoDate};
  }
  return {3600 * hours + 60 * minute.value + second.value - zone + fraction, zone};
}

/// The seconds of 36:00:00, whose hours may pass 24. In 36:00 they could be minutes.
std::optional<double> elapsed_time(DateScanner in) {
  const int hours = in.number(3).value;
  const DatePart minutes = in.take(":") != 0 ? in.number(2) : DatePart();
  const DatePart seconds = in.take(":") != 0 ? in.number(2) : DatePart();
  const double fraction = take_fraction(in);
  const auto is_sexagesimal = [](DatePart part) { return part.digits == 2 && part.value < 60; };
  if (!in.rest.empty() || !is_sexagesimal(minutes) || !is_sexagesimal(seconds)) return std::nullopt;
  return 3600 * hours + 60 * minutes.value + seconds.value + fraction;
}

std::optional<DateText> read_usual_date(std::string_view text) {
  DateScanner in{text};
  if (DateScanner clock = in; clock.number(3).digits > 0 && clock.take(":") != 0) {
    const double seconds = elapsed_time(in).value_or(time_of_day(in).seconds);
    // 08:00-09:00 is a span of time, and no zone.
    if (std::isnan(seconds) || text.find('-') != std::string_view::npos) return std::nullopt;
    return DateText{.days = in_any_order(seconds / kSecondsPerDay).days, .time_only = true};
  }
  std::optional<DateText> date = take_calendar_date(in);
  if (!date || in.rest.empty() || in.rest == "Z") return date;
  const bool is_of_sas = text.find(' ') == text.npos;  // 30JAN2024:13:30:00
  if (!in.take_word(", ") && in.take(is_of_sas ? "Tt_:" : "Tt _") == 0) return std::nullopt;
  const auto [seconds, zone] = time_of_day(in);
  date->utc_offset = zone / kSecondsPerDay;
  for (double& days : date->days) days += seconds / kSecondsPerDay;
  return date;
}

/// The spellings that end in the year: "Tue Jan 30 12:00:00 2024" is read with the year moved
/// forward, and "30 janv. 2024" is a date in another language, which has no value here.
std::optional<DateText> read_year_last(std::string_view text) {
  if (text.size() < 10) return std::nullopt;
  const std::string_view year = text.substr(text.size() - 4);
  const std::string_view front = text.substr(0, text.size() - 5);
  if (!DateScanner{year}.number(4).is_usual_year() ||
      DateScanner{text.substr(front.size())}.take("-/. ") == 0)
    return std::nullopt;
  if (const std::size_t colon = front.find(':'); colon != std::string_view::npos) {
    const std::size_t time = front.rfind(' ', colon);
    if (time == std::string_view::npos) return std::nullopt;
    return read_usual_date(fmt::format("{} {}{}", front.substr(0, time), year, front.substr(time)));
  }
  DateScanner in{front};
  const int day = in.number(2).value;
  if (day < 1 || day > 31 || in.separator() == 0 || in.rest.size() > 16 ||
      in.rest.find_first_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  return in_any_order(kNoDate);
}

/// 2024-01-30 and 2024-01-30T13:30:00Z, which most files have, without trying all the others.
std::optional<double> read_strict_iso_date(std::string_view text) {
  if (text.size() == 20 && text.back() == 'Z') text.remove_suffix(1);
  if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-')
    return std::nullopt;
  bool all_digits = true;
  const auto pair_at = [&](std::size_t at) {
    const unsigned tens = text[at] - '0';
    const unsigned ones = text[at + 1] - '0';
    all_digits &= tens <= 9 && ones <= 9;
    return int(10 * tens + ones);
  };
  const int year = 100 * pair_at(0) + pair_at(2);
  const int month = pair_at(5);
  const int day = pair_at(8);
  if (!all_digits) return std::nullopt;
  if (text.size() == 10) return days_of(year, month, day);
  const int hour = pair_at(11);
  const int minute = pair_at(14);
  const int second = pair_at(17);
  const bool has_marks = (text[10] == 'T' || text[10] == ' ') && text[13] == ':' && text[16] == ':';
  if (!all_digits || !has_marks || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return days_of(year, month, day) + (3600 * hour + 60 * minute + second) / kSecondsPerDay;
}

std::optional<DateText> read_any_date(std::string_view text) {
  if (const auto days = read_strict_iso_date(text)) return in_any_order(*days);
  const std::optional<DateText> date = read_usual_date(text);
  return date ? date : read_year_last(text);
}

}  // namespace

std::optional<DateText> read_date(std::string_view text, const std::string& format) {
  if (format.empty() || format == kNoDateFormat) return read_any_date(text);
  if (const auto date = read_formatted_date(text, format))
    return DateText{in_any_order(date->days).days, date->utc_offset};
  // Another column may be in ISO 8601, but none may use another order than the one given.
  std::optional<DateText> date = read_any_date(text);
  if (date && date->days[kYearFirst] != date->days[kDayFirst]) date->days.fill(kNoDate);
  return date;
}

std::optional<double> read_compact_date(std::string_view text) {
  const DatePart date = DateScanner{text}.number(8);
  if (std::size_t(date.digits) != text.size() || (date.digits != 6 && date.digits != 8) ||
      !(text.starts_with("19") || text.starts_with("20")))
    return std::nullopt;
  const double days = days_of_basic_date(date.digits == 6 ? 100 * date.value + 1 : date.value);
  return std::isnan(days) ? std::nullopt : std::optional(days);
}

std::optional<TypedDate> typed_date(std::string_view text) {
  if (const auto days = read_compact_date(text)) return TypedDate{*days, 0};
  if (DateScanner{text}.number(4).digits != 4) return std::nullopt;
  const std::optional<DateText> date = read_usual_date(text);
  if (!date || std::isnan(date->days[kYearFirst])) return std::nullopt;
  return TypedDate{date->days[kYearFirst], date->utc_offset};
}

std::string iso_date(double days, double utc_offset) {
  constexpr double kFarthest = 1e7;  // The calendar ends in the year 32767.
  if (!(std::abs(days) < kFarthest)) return fmt::format("{}", days);
  const std::chrono::sys_time<std::chrono::milliseconds> moment(
      std::chrono::milliseconds(std::llround((days + utc_offset) * kSecondsPerDay * 1000)));
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  std::string text = fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), int(date.year()),
                                 unsigned(date.month()), unsigned(date.day()));
  if (moment == midnight && utc_offset == 0) return text;
  const std::chrono::hh_mm_ss time(moment - midnight);
  text += fmt::format("T{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(),
                      time.seconds().count());
  if (time.subseconds().count() != 0) text += fmt::format(".{:03}", time.subseconds().count());
  if (utc_offset == 0) return text + "Z";
  const long minutes = std::lround(std::abs(utc_offset) * 24 * 60);
  return fmt::format("{}{}{:02}:{:02}", text, utc_offset < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

}  // namespace basisfit
