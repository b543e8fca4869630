#include "table/csv/sniff/column_profile.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"
#include "table/read_options.h"

namespace basisfit {

void ColumnProfile::add(std::string_view text, const std::string& date_format) {
  if (values++ == 0) first_value = text;
  const bool is_number = add_number(text);
  if (is_number) ++numbers;
  if (is_number && whole_numbers + 1 == values) add_digits(text);
  if (compact_dates + 1 == values && date_format.empty() && read_compact_date(text))
    ++compact_dates;
  // Only a format can make a date of a number, such as 20240130.
  if (is_number && date_format.empty()) return;
  if (const auto date = read_date(text, date_format)) {
    add_date(*date);
  } else if (!is_number && resembles_number(text)) {
    ++numbers;
  } else if (!is_number) {
    add_word(text);
  }
}

void ColumnProfile::add_digits(std::string_view text) {
  if (text.find_first_not_of("0123456789") != text.npos) return;
  if (padded_code.empty() && text.size() >= 3 && text[0] == '0') padded_code = text;
  has_one_width_ = has_one_width_ && text.size() >= 3 && text.size() == first_value.size();
  ++whole_numbers;
}

bool ColumnProfile::add_number(std::string_view text) {
  // Most cells show nothing new. While the mark is unknown, that is true of whole numbers only.
  if (unit_sign && (is_plain_decimal(text, decimal) || read_plain_number(text, decimal)))
    return true;
  const std::optional<Numeral> numeral = read_numeral(text);
  if (!numeral) return false;
  if (!unit_sign && (!numeral->unit.empty() || numeral->with_point != 0)) {
    unit_sign = numeral->unit;
  }
  if (std::isnan(numeral->with_point) || std::isnan(numeral->with_comma)) {
    if (decimal == 0) decimal = std::isnan(numeral->with_comma) ? '.' : ',';
  } else if (numeral->with_point != numeral->with_comma) {
    (text.find('.') == std::string_view::npos ? doubtful_comma : doubtful_point) = true;
  }
  return true;
}

void ColumnProfile::add_date(const DateText& date) {
  ++dates;
  order_matters = order_matters || date.days[kDayFirst] != date.days[kYearFirst];
  has_short_years = has_short_years || date.short_year;
  if (date.time_only) ++times_of_day;
  if (!(date.days[kYearFirst] < timelines_[kYearFirst].latest)) utc_offset = date.utc_offset;
  year_is_usually_last_ = year_is_usually_last_ || date.year_is_usually_last;
  DateOrders fitting = fitting_;
  for (std::size_t order = 0; order < kDateOrders; ++order) {
    if (std::isnan(date.days[order])) {
      fitting.reset(order);
    } else {
      timelines_[order].add(date.days[order]);
    }
  }
  // A date that fits no order left is refused when its row is read.
  if (fitting.any()) fitting_ = fitting;
}

void ColumnProfile::Timeline::add(double days) {
  rises = rises && days >= latest;
  falls = falls && days <= earliest;
  earliest = std::min(earliest, days);
  latest = std::max(latest, days);
}

bool ColumnProfile::Timeline::is_as_tidy_as(const Timeline& other) const {
  return latest - earliest <= other.latest - other.earliest &&
         (rises || falls || !(other.rises || other.falls));
}

DateOrders ColumnProfile::orders(std::optional<DateOrder> remembered) const {
  if (remembered && fitting_[*remembered]) return DateOrders().set(*remembered);
  // 30/01/24 is taken to end in its year, unless that scatters or shuffles the dates.
  const auto is_likely = [&](DateOrder order) {
    return fitting_[order] && timelines_[order].is_as_tidy_as(timelines_[kYearFirst]);
  };
  const bool year_is_last =
      year_is_usually_last_ && (is_likely(kDayFirst) || is_likely(kMonthFirst));
  return year_is_last ? DateOrders(fitting_).reset(kYearFirst) : fitting_;
}

void ColumnProfile::add_word(std::string_view text) {
  if (word.empty()) word = text;
  one_word = one_word && text == word;
  mixes_cases = mixes_cases || casing_of(text) == Casing::mixed;
  if (!one_unit) return;
  const std::string_view unit = unit_after_number(text);
  one_unit = !unit.empty() && unit == unit_after_number(word);
}

void ColumnProfile::add_kind(const ColumnProfile& other) {
  if (values == 0) first_value = other.first_value;
  if (dates == 0) utc_offset = other.utc_offset;
  values += other.values;
  numbers += other.numbers;
  dates += other.dates;
  compact_dates += other.compact_dates;
  whole_numbers += other.whole_numbers;
  if (padded_code.empty()) padded_code = other.padded_code;
  if (decimal == 0) decimal = other.decimal;
  mixes_cases = mixes_cases || other.mixes_cases;
  if (!other.word.empty()) add_word(other.word);
  one_word = one_word && other.one_word;
  one_unit = one_unit && other.one_unit;
}

bool ColumnProfile::is_settled() const {
  constexpr std::size_t kEnoughNumbers = 1000;
  const bool may_be_codes = has_one_width_ && whole_numbers == values && padded_code.empty();
  return !may_be_codes && numbers >= kEnoughNumbers && numbers == values &&
         compact_dates < values && unit_sign &&
         (decimal != 0 || !(doubtful_point || doubtful_comma));
}

ColumnKind ColumnProfile::kind() const {
  if (values == 0) return ColumnKind::empty;
  if (compact_dates == values || (2 * dates >= values && dates >= numbers)) return ColumnKind::date;
  return 2 * numbers >= values ? ColumnKind::number : ColumnKind::text;
}

}  // namespace basisfit
