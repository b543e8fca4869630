#include "table/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>

#include "support/text.h"

namespace basisfit {
namespace {

using namespace std::string_view_literals;

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view kDigits = "0123456789";
constexpr std::array kSigns{"+"sv, "-"sv, "−"sv, "–"sv};
constexpr std::array kUnitSigns{"$"sv, "€"sv, "£"sv, "¥"sv, "₹"sv, "%"sv};
constexpr std::array kCurrencyCodes{"USD"sv, "EUR"sv, "GBP"sv, "CHF"sv, "JPY"sv, "CNY"sv,
                                    "INR"sv, "CAD"sv, "AUD"sv, "US$"sv, "R$"sv};
constexpr std::array kSpaces{" "sv, "\u00a0"sv, "\u202f"sv, "\u2009"sv};
constexpr std::array kOtherGroupMarks{","sv, "."sv, "'"sv, "’"sv};

/// Removes whichever of `words` starts the text, and returns it.
std::string_view take_prefix(std::string_view& text, std::span<const std::string_view> words) {
  for (const std::string_view word : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return word;
  }
  return {};
}

std::string_view take_suffix(std::string_view& text, std::span<const std::string_view> words) {
  for (const std::string_view word : words) {
    if (!text.ends_with(word)) continue;
    text.remove_suffix(word.size());
    return word;
  }
  return {};
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

/// The value of 1,234,567.8 or 12,34,567.8 with any one thousands mark; else NaN.
double grouped_value(std::string_view text, char decimal) {
  std::string digits(take_digits(text));
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return kNoNumber;
  std::string_view mark = take_prefix(text, kSpaces);
  if (mark.empty()) mark = take_prefix(text, kOtherGroupMarks);
  if (mark.empty() || mark[0] == decimal) return kNoNumber;
  std::string_view group = take_digits(text);
  while ((group.size() == 2 || group.size() == 3) && !take_prefix(text, {&mark, 1}).empty()) {
    digits += group;
    group = take_digits(text);
  }
  if (group.size() != 3 || (!text.empty() && text[0] != decimal)) return kNoNumber;
  return read_plain_number(digits.append(group).append(text), decimal).value_or(kNoNumber);
}

double unsigned_value(std::string_view text, char decimal) {
  if (text.starts_with('-')) return kNoNumber;
  const std::optional<double> plain = read_plain_number(text, decimal);
  if (plain) return *plain;
  // Fortran writes 1.5D+03.
  const std::size_t letter = text.find_first_of("Dd");
  if (letter == text.npos || text.find_first_of("+-") != letter + 1)
    return grouped_value(text, decimal);
  return read_plain_number(std::string(text).replace(letter, 1, 1, 'e'), decimal)
      .value_or(kNoNumber);
}

}  // namespace

std::optional<double> read_plain_number(std::string_view text, char decimal) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (error == std::errc::invalid_argument || stop != end || std::isnan(value)) return std::nullopt;
  return value;
}

bool is_plain_decimal(std::string_view text, char decimal) {
  if (text.starts_with('-')) text.remove_prefix(1);
  std::size_t digits = 0;
  std::size_t marks = 0;
  for (const char c : text) {
    digits += c >= '0' && c <= '9' ? 1 : 0;
    marks += c == decimal ? 1 : 0;
  }
  return digits > 0 && marks <= 1 && digits + marks == text.size();
}

std::optional<Numeral> read_numeral(std::string_view text) {
  std::string_view sign = take_prefix(text, kSigns);
  std::string_view unit = take_prefix(text, kUnitSigns);
  if (!unit.empty()) {
    take_prefix(text, kSpaces);
    if (sign.empty()) sign = take_prefix(text, kSigns);
  } else if (unit = take_suffix(text, kUnitSigns); !unit.empty()) {
    take_suffix(text, kSpaces);
  }
  const double factor = sign.empty() || sign == "+" ? 1 : -1;
  Numeral numeral{factor * unsigned_value(text, '.'), factor * unsigned_value(text, ','), unit};
  if (std::isnan(numeral.with_point)) {
    return std::isnan(numeral.with_comma) ? std::nullopt : std::optional(numeral);
  }
  // Dollars and pounds are written with a decimal point.
  if ((unit == "$" || unit == "£") && numeral.with_comma != numeral.with_point) {
    numeral.with_comma = kNoNumber;
  }
  return numeral;
}

bool resembles_number(std::string_view text) {
  constexpr std::string_view kWideFormsStart = "\xef\xbc";
  if (text.find(kWideFormsStart) != std::string_view::npos) {
    return read_numeral(folded(text)).has_value();
  }
  if (text.size() < 2) return false;
  if ((text.front() == '(' && text.back() == ')') ||
      (text.front() == '\'' && text.back() == '\'')) {
    return read_numeral(text.substr(1, text.size() - 2)).has_value();
  }
  if (text.starts_with("=\"") && text.back() == '"') {
    return read_numeral(text.substr(2, text.size() - 3)).has_value();
  }
  if (text.back() == '-') return read_numeral(text.substr(0, text.size() - 1)).has_value();
  if (text.front() == '\'') return read_numeral(text.substr(1)).has_value();
  return !take_prefix(text, kCurrencyCodes).empty() && read_numeral(trimmed(text));
}

std::string_view unit_after_number(std::string_view text) {
  const std::size_t length = text.find_first_not_of("0123456789+-., ");
  if (length == std::string_view::npos || !read_numeral(trimmed(text.substr(0, length)))) return {};
  return text.substr(length);
}

}  // namespace basisfit
