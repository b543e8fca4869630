#pragma once

#include <optional>
#include <string_view>

namespace basisfit {

/// Text in the shape of a number. 1,234 has two values, 1,5 has one, and 12 is the same either way.
struct Numeral {
  double with_point;      ///< Its value if the decimal mark is a point; NaN if it cannot be.
  double with_comma;      ///< The same for a decimal comma.
  std::string_view unit;  ///< A currency sign, "%" or nothing. It outlives the text.

  [[nodiscard]] double value(char decimal) const {
    return decimal == '.' ? with_point : with_comma;
  }
};

/// Reads signs, exponents, thousands marks, currency and percent. An overflow is infinite.
std::optional<Numeral> read_numeral(std::string_view text);

/// The value of text that has nothing but a minus, digits, `decimal` and an exponent.
std::optional<double> read_plain_number(std::string_view text, char decimal);

/// True for text such as -12 or 1.5. It is quicker than reading the number.
bool is_plain_decimal(std::string_view text, char decimal);

/// True for what is meant as a number but is not read as one:
/// (12), 12-, '12, ="12", USD 12, １２.
bool resembles_number(std::string_view text);

/// "kg" for "12 kg"; nothing unless the text is a number and then something else.
std::string_view unit_after_number(std::string_view text);

}  // namespace basisfit
