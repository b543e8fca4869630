#include "table/csv/column_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "support/messages.h"
#include "support/text.h"
#include "table/totals.h"

namespace basisfit {
namespace {

constexpr const char* kDecimalHint = "name the decimal mark with --decimal . or --decimal ,";
constexpr const char* kDateHint =
    "give the spelling with --date-format, such as '%d/%m/%Y' or '%m/%d/%Y'";

/// The date's value if it is the same in all these orders.
std::optional<double> agreed_days(const DateText& date, DateOrders orders) {
  std::optional<double> days;
  for (std::size_t order = 0; order < kDateOrders; ++order) {
    if (!orders[order]) continue;
    if (std::isnan(date.days[order]) || (days && *days != date.days[order])) return std::nullopt;
    days = date.days[order];
  }
  return days;
}

}  // namespace

ColumnReader::ColumnReader(CsvFile& file, Field field, const ColumnProfile& shown)
    : file_(&file), column_(field.column), remembered_(file.remembered(field.column)) {
  if (field.reading == Reading::number) {
    unit_sign_ = shown.unit_sign;
    choose_decimal(shown);
    assumes_point_ = decimal_is_open_ && !is_remembered_ && decimal_ == '.' && shown.doubtful_point;
    require_remembered_unit();
    warn_of_numbers(shown);
  }
  if (field.reading == Reading::date) {
    choose_date_format(shown);
    note_dates(shown);
  }
}

Notation ColumnReader::notation(const ColumnProfile& shown) const {
  Notation notation;
  if (unit_sign_) notation.unit_sign = *unit_sign_;
  if (file_->options().decimal || file_->shared_decimal() != 0 || shown.decimal != 0 ||
      shown.doubtful_point || shown.doubtful_comma) {
    notation.decimal = decimal_;
    notation.delimiter = file_->dialect().delimiter;
  }
  return notation;
}

Notation ColumnReader::date_notation(const ColumnProfile& shown) const {
  Notation notation;
  if (fits_date_format(shown.first_value, date_format_)) notation.date_format = date_format_;
  for (const DateOrder order : {kDayFirst, kMonthFirst, kYearFirst}) {
    if (orders_ == DateOrders().set(order)) notation.date_order = order;
  }
  return notation;
}

void ColumnReader::choose_date_format(const ColumnProfile& shown) {
  date_format_ = file_->options().date_format;
  if (date_format_.empty() && fits_date_format(shown.first_value, remembered_.date_format)) {
    date_format_ = remembered_.date_format;
  }
  orders_ = shown.orders(remembered_.date_order);
  if (date_format_.empty() && shown.order_matters && shown.orders({}).count() > 1) {
    orders_ = file_->whole_profile(column_).orders(remembered_.date_order);
  }
}

void ColumnReader::require_remembered_unit() const {
  if (!unit_sign_ || !remembered_.unit_sign) return;
  if (!units_conflict(*unit_sign_, *remembered_.unit_sign)) return;
  const auto sign = [](std::string_view unit) { return unit.empty() ? "no sign" : unit; };
  throw Error(fmt::format("{}: the numbers in column {} carry {}, and those that the model was "
                          "fitted on carry {}",
                          file_->name(), in_quotes(column_name()), sign(*unit_sign_),
                          sign(*remembered_.unit_sign)),
              "write the column as the training rows have it");
}

/// The model's decimal mark, unless this file speaks for the other one; else 0.
char ColumnReader::remembered_decimal() const {
  const char mark = remembered_.decimal;
  if (file_->shared_decimal() != 0) return file_->shared_decimal() == mark ? mark : '\0';
  // Commas separate cells where points are decimal, and semicolons where commas are.
  const Dialect& dialect = file_->dialect();
  const bool suggests_other =
      dialect.names.size() > 1 && dialect.delimiter == (mark == ',' ? ',' : ';');
  return suggests_other && dialect.delimiter != remembered_.delimiter ? '\0' : mark;
}

void ColumnReader::choose_decimal(const ColumnProfile& shown) {
  if (const char known = file_->options().decimal.value_or(shown.decimal); known != 0) {
    decimal_ = known;
    return;
  }
  // Beside 2.5, the comma of 1,234 marks thousands; beside 2,5 it is decimal.
  const char shared = file_->shared_decimal();
  is_remembered_ = remembered_decimal() != 0;
  decimal_ = is_remembered_ ? remembered_.decimal : shared == 0 ? '.' : shared;
  decimal_is_open_ = shared != '.';
  if (shared != 0 && shown.doubtful_comma) {
    note(fmt::format("{}: the commas in column {} are {}, as the other columns imply (--decimal)",
                     file_->name(), in_quotes(column_name()),
                     shared == '.' ? "thousands marks" : "decimal commas"));
  }
  if (!decimal_is_open_ || !shown.has_doubtful(other_mark())) return;
  if (const char settled = file_->whole_profile(column_).decimal; settled != 0) {
    decimal_ = settled;
    decimal_is_open_ = false;
  } else if (is_remembered_) {
    note(fmt::format("{}: \"{}\" marks thousands in column {}, as in the training rows (--decimal)",
                     file_->name(), other_mark(), in_quotes(column_name())));
  }
}

/// The mark that the whole file shows, unless that changes the value of other cells; else 0.
char ColumnReader::late_decimal() const {
  const ColumnProfile& whole = file_->whole_profile(column_);
  if (whole.decimal == 0 && is_remembered_) return decimal_;
  return whole.decimal != decimal_ && whole.has_doubtful(decimal_) ? '\0' : whole.decimal;
}

void ColumnReader::warn_of_numbers(const ColumnProfile& shown) const {
  // Semicolons separate cells where commas are decimal.
  if (assumes_point_ && file_->dialect().delimiter == ';') {
    warn(
        fmt::format("column {}: numbers such as 1.234 are read with a decimal point; if it marks "
                    "thousands, use --decimal ,",
                    in_quotes(column_name())));
  }
  if (shown.values > 1 && shown.all_basic_dates) {
    warn(fmt::format("column {} is read as numbers; if they are dates, use --date-format %Y%m%d",
                     in_quotes(column_name())));
  }
}

void ColumnReader::note_dates(const ColumnProfile& shown) const {
  const auto tell = [&](std::string_view what) {
    note(fmt::format("column {}: {}", in_quotes(column_name()), what));
  };
  if (shown.has_short_years) tell("two-digit years stand for 1969 to 2068");
  if (shown.has_times_of_day) tell("hours and minutes are read as a fraction of a day");
}

double ColumnReader::number(std::string_view text, std::uint32_t line) const {
  const std::optional<double> plain = read_plain_number(text, decimal_);
  const std::optional<Numeral> numeral = plain ? Numeral{*plain, *plain, {}} : read_numeral(text);
  if (!numeral && resembles_number(text)) {
    throw fault(text, line, "is not a number as it is written",
                "write it plainly, like -1234.5 or 1e3, or leave the column out with --ignore");
  }
  if (!numeral) throw stray(text, line, "is not a number", "fix the cell");
  const bool is_in_doubt = decimal_is_open_ && text.find(other_mark()) != std::string_view::npos;
  const char decimal = is_in_doubt ? late_decimal() : decimal_;
  if (decimal == 0 && !std::isnan(numeral->with_point - numeral->with_comma)) {
    throw fault(text, line,
                fmt::format("could be {} or {}", numeral->with_point, numeral->with_comma),
                kDecimalHint);
  }
  double value = numeral->value(decimal == 0 ? decimal_ : decimal);
  if (std::isnan(value)) {
    throw fault(text, line,
                fmt::format("does not fit the column's decimal mark, \"{}\"",
                            decimal == 0 ? decimal_ : decimal),
                fmt::format("fix the cell, or {}", kDecimalHint));
  }
  if (file_->missing().erase_numbers({&value, 1})) return value;
  if (std::isinf(value)) throw stray(text, line, "is not a finite number", "fix the cell");
  if (const std::string_view unit = unit_sign_.value_or(""); numeral->unit != unit && value != 0) {
    throw fault(text, line,
                unit.empty() ? fmt::format("has a {}, unlike the rows above", numeral->unit)
                             : fmt::format("lacks the {} of the rows above", unit),
                "write the whole column in one way, or leave it out with --ignore");
  }
  return value;
}

double ColumnReader::date(std::string_view text, std::uint32_t line) const {
  const std::optional<DateText> date = read_date(text, date_format_);
  if (!date) {
    throw stray(text, line, "is not a date", "fix the cell, use --date-format or --categorical");
  }
  if (const auto days = agreed_days(*date, orders_)) return *days;
  const DateOrders orders =
      orders_.count() > 1 ? file_->whole_profile(column_).orders({}) : orders_;
  if (const auto days = agreed_days(*date, orders)) return *days;
  if (std::ranges::all_of(date->days, [](double days) { return std::isnan(days); })) {
    throw fault(text, line, "cannot be read as a date",
                fmt::format("fix the cell, leave the column out with --ignore, or {}", kDateHint));
  }
  throw fault(text, line,
              orders.count() > 1 ? "is a date whose order of day, month and year no row settles"
                                 : "has day and month in another order than the other rows",
              fmt::format("{}; if the column holds no dates, use --categorical", kDateHint));
}

Fault ColumnReader::fault(std::string_view text, std::uint32_t line, std::string_view problem,
                          std::string hint) const {
  return {line, fmt::format("column {}: {} {}", in_quotes(column_name()), in_quotes(text), problem),
          std::move(hint)};
}

Fault ColumnReader::stray(std::string_view text, std::uint32_t line, std::string_view problem,
                          std::string_view remedy) const {
  constexpr std::size_t kLongestShown = 100;
  if (!is_utf8(text)) return fault(text, line, "is not UTF-8 text", kEncodingHint);
  if (!file_->dialect().has_header)
    remedy = "fix the cell, --skip the lines above it if it is the header";
  if (is_total_label(text)) remedy = "remove this row if it is a total";
  const bool has_space = text.find(' ') != std::string_view::npos;
  if (column_ == 0 && (text == "#" || (is_comment(text) && has_space)))
    remedy = "move this line above the header if it is a comment";
  if (text == column_name()) remedy = "remove this row if it repeats the header";
  std::string hint(remedy);
  // A comma would make --na a list, of words that are not meant.
  if (text.size() <= kLongestShown && text.find(',') == std::string_view::npos) {
    hint += fmt::format(", treat it as missing with --na{}{}", text.starts_with('-') ? '=' : ' ',
                        shell_word(text));
  }
  return fault(
      text, line, problem,
      fmt::format("{}, or leave the column out with --ignore {}", hint, shell_word(column_name())));
}

}  // namespace basisfit
