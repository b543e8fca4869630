#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "table/block.h"
#include "table/dates.h"
#include "table/numbers.h"

namespace basisfit {

/// What the cells of one column have shown of its kind and its spelling.
struct ColumnProfile {
  std::size_t values = 0;  ///< Cells that are not missing.
  std::size_t numbers = 0;
  std::size_t dates = 0;

  char decimal = 0;             ///< The mark of the first number that can be read only one way.
  bool doubtful_point = false;  ///< A number such as 1.234 was seen.
  bool doubtful_comma = false;  ///< A number such as 1,234 was seen.
  /// "$", "%" or "": that of the first number other than a bare 0.
  std::optional<std::string_view> unit_sign;
  std::size_t compact_dates = 0;  ///< Numbers such as 20240130, which count as numbers too.
  bool order_matters = false;     ///< A date such as 01/02/2024 was seen.
  bool has_short_years = false;
  std::size_t times_of_day = 0;  ///< Dates such as 13:30.
  double utc_offset = 0;         ///< Of the latest date.

  std::size_t whole_numbers = 0;  ///< Cells that are nothing but digits.
  std::string padded_code;        ///< The first of three digits or more that starts with 0.
  bool mixes_cases = false;       ///< A word such as AaBb was seen.

  std::string first_value;
  std::string word;      ///< The first cell that is neither a number nor a date.
  bool one_word = true;  ///< All such cells are the same.
  bool one_unit = true;  ///< All such cells are numbers that end in the same unit.

  /// Takes a cell that is not missing.
  void add(std::string_view text, const std::string& date_format);

  /// Adds what another file shows of the kind.
  void add_kind(const ColumnProfile& other);

  [[nodiscard]] ColumnKind kind() const;
  /// True if its numbers may be codes, as 02134 is.
  [[nodiscard]] bool has_codes() const { return !padded_code.empty() && whole_numbers == values; }
  /// The orders in which the dates may be meant; only the `remembered` one if that fits them all.
  [[nodiscard]] DateOrders orders(std::optional<DateOrder> remembered = {}) const;
  /// True if only a format makes dates of its numbers.
  [[nodiscard]] bool is_date_of_digits() const {
    return dates > 0 && kind() == ColumnKind::date && numbers == values;
  }
  /// True if so many cells were numbers, with no doubt of their spelling, that more would add
  /// nothing.
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] bool has_doubtful(char mark) const {
    return mark == '.' ? doubtful_point : doubtful_comma;
  }

 private:
  /// How the dates lie if they are read in one order.
  struct Timeline {
    double earliest = std::numeric_limits<double>::infinity();
    double latest = -std::numeric_limits<double>::infinity();
    bool rises = true;
    bool falls = true;

    void add(double days);
    [[nodiscard]] bool is_as_tidy_as(const Timeline& other) const;
  };

  void add_digits(std::string_view text);
  bool add_number(std::string_view text);
  void add_date(const DateText& date);
  void add_word(std::string_view text);

  DateOrders fitting_ = ~0ULL;  ///< The orders that fit every date.
  std::array<Timeline, kDateOrders> timelines_;
  bool year_is_usually_last_ = false;
  bool has_one_width_ = true;  ///< Of its whole numbers, as codes have.
};

}  // namespace basisfit
