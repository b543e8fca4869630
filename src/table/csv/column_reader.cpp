#include "table/csv/column_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "support/text.h"
#include "table/csv/cells.h"
#include "table/csv/totals.h"
#include "table/date_format.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

std::string decimal_hint() {
  return fmt::format("name the decimal mark with {} . or {} ,", option::kDecimal, option::kDecimal);
}

/// The date's value if it is the same in all these orders, or else NaN.
double agreed_days(const DateText& date, DateOrders orders) {
  double days = NAN;
  for (std::size_t order = 0; order < kDateOrders; ++order) {
    if (!orders[order]) continue;
    if (std::isnan(date.days[order]) || (!std::isnan(days) && days != date.days[order])) return NAN;
    days = date.days[order];
  }
  return days;
}

/// Offers formats that would read this very cell.
std::string date_format_hint(std::string_view text) {
  std::string examples;
  for (const auto& format : {format_of(text, 'd', 'm'), format_of(text, 'm', 'd')}) {
    if (format) examples += (examples.empty() ? " " : " or ") + shell_word(*format);
  }
  return fmt::format("give the spelling with {}", option::kDateFormat) +
         (examples.empty() ? ", as for strptime" : examples);
}

}  // namespace

double ColumnReader::value(std::string_view text, std::uint32_t line) const {
  if (file_->missing().has(text)) return NAN;
  if (field_.reading == Reading::number) return number(text, line);
  if (field_.reading == Reading::date) return date(text, line);
  // Most dates have no zone, and so no sign after their day.
  constexpr std::size_t kLengthOfDay = 8;
  if (text.find_first_of("+-", kLengthOfDay) == text.npos) return 0;
  return read_date(text, spelling_.date_format).value_or(DateText()).utc_offset;
}

double ColumnReader::number(std::string_view text, std::uint32_t line) const {
  if (spelling_.doubts_points && text.find('.') != std::string_view::npos) throw NeedsWholeFile();
  const std::optional<double> plain = read_plain_number(text, spelling_.decimal);
  const std::optional<Numeral> numeral = plain ? Numeral{*plain, *plain, {}} : read_numeral(text);
  if (!numeral && resembles_number(text)) {
    throw fault(text, line, "is not a number as it is written",
                remedies_.or_leave_out("write it plainly, like -1234.5 or 1e3"));
  }
  if (!numeral) throw stray(text, line, "is not a number");
  char decimal = spelling_.decimal;
  if (!plain && text.find(spelling_.other_mark()) != std::string_view::npos) {
    if (!spelling_.decimal_beside_other) throw NeedsWholeFile();
    if (*spelling_.decimal_beside_other != 0) {
      decimal = *spelling_.decimal_beside_other;
    } else if (!std::isnan(numeral->with_point - numeral->with_comma)) {
      throw fault(text, line,
                  fmt::format("could be {} or {}", numeral->with_point, numeral->with_comma),
                  decimal_hint());
    }
  }
  double value = numeral->value(decimal);
  if (std::isnan(value)) {
    throw fault(text, line, fmt::format("does not fit the column's decimal mark, \"{}\"", decimal),
                fmt::format("fix the cell, or {}", decimal_hint()));
  }
  if (file_->missing().erase_numbers({&value, 1})) return value;
  if (std::isinf(value)) throw stray(text, line, "is not a finite number");
  const std::string_view unit = spelling_.unit_sign.value_or("");
  if (numeral->unit != unit && value != 0) {
    throw fault(text, line,
                unit.empty() ? fmt::format("has a {}, unlike the rows above", numeral->unit)
                             : fmt::format("lacks the {} of the rows above", unit),
                remedies_.or_leave_out("write the whole column in one way"));
  }
  return value;
}

double ColumnReader::date(std::string_view text, std::uint32_t line) const {
  const std::optional<DateText> date = read_date(text, spelling_.date_format);
  if (!date) {
    if (const auto days = read_compact_date(text)) return *days;
    const auto number = read_plain_number(text, '.');
    if (double value = number.value_or(0); number && file_->missing().erase_numbers({&value, 1}))
      return value;
    if (!number) throw stray(text, line, "is not a date");
    throw fault(text, line, "is not a date",
                fmt::format("fix the cell, treat it as missing with {}={}, or read a column of "
                            "digits as numbers with {} {}",
                            option::kNa, text, option::kDateFormat, kNoDateFormat));
  }
  if (date->time_only == spelling_.has_days) {
    throw fault(text, line,
                date->time_only ? "is a time without a day, among dates"
                                : "is a date, among times without a day",
                remedies_.or_leave_out("write the whole column in one way"));
  }
  if (const double days = agreed_days(*date, spelling_.date_orders); !std::isnan(days)) return days;
  if (std::ranges::all_of(date->days, [](double days) { return std::isnan(days); })) {
    throw bad_date(text, line, "cannot be read as a date");
  }
  if (!spelling_.final_date_orders) throw NeedsWholeFile();
  if (const double days = agreed_days(*date, *spelling_.final_date_orders); !std::isnan(days))
    return days;
  throw bad_date(text, line,
                 spelling_.final_date_orders->count() > 1
                     ? "is a date whose order of day, month and year no row settles"
                     : "has day and month in another order than the other rows");
}

Fault ColumnReader::fault(std::string_view text, std::uint32_t line, std::string_view problem,
                          std::string hint) const {
  const std::string& name = file_->dialect().names[field_.column];
  return {line, fmt::format("column {}: {} {}", in_quotes(name), in_quotes(text), problem),
          std::move(hint)};
}

Fault ColumnReader::bad_date(std::string_view text, std::uint32_t line,
                             std::string_view problem) const {
  const auto formatted = read_formatted_date(text, spelling_.date_format);
  if (formatted && !formatted->remedy.empty()) return fault(text, line, problem, formatted->remedy);
  return fault(text, line, problem,
               remedies_.or_categorical(
                   "fix the cell, " + std::string(remedies_.chosen == Chosen::fixed ? "or " : "") +
                   date_format_hint(text)));
}

Fault ColumnReader::stray(std::string_view text, std::uint32_t line,
                          std::string_view problem) const {
  constexpr std::size_t kLongestShown = 100;
  if (!is_utf8(text)) return fault(text, line, "is not UTF-8 text", encoding_hint());
  const Dialect& dialect = file_->dialect();
  std::string hint = "fix the cell";
  if (const std::uint64_t names = dialect.lower_names_line; names > 0)
    hint += fmt::format(", use {} {} if line {} is the header", option::kSkip, names - 1, names);
  if (!dialect.has_header)
    hint += fmt::format(", {} the lines above it if it is the header", option::kSkip);
  if (field_.column == 0 && text.find(' ') != text.npos)
    hint += fmt::format(", use {} if it starts a footer", option::kSkipFooter);
  if (is_total_label(text))
    hint = fmt::format("if the row is a total, leave it out with {} {}", option::kWhere,
                       shell_word(fmt::format("{}!={}", dialect.names[field_.column], text)));
  if (text == dialect.names[field_.column]) hint = "remove this row if it repeats the header";
  if (field_.column == 0 && starts_with_mark(text, dialect.delimiter)) {
    hint = "fix the cell, " + comment_hint(text);
  }
  // A comma would make --na a list, of words that are not meant.
  if (text.size() <= kLongestShown && text.find(',') == std::string_view::npos) {
    hint += fmt::format(", {}treat it as missing with {}{}{}",
                        remedies_.chosen == Chosen::fixed ? "or " : "", option::kNa,
                        text.starts_with('-') ? '=' : ' ', shell_word(text));
  }
  return fault(text, line, problem, remedies_.or_leave_out(hint));
}

}  // namespace basisfit
