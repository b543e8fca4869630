#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "table/block.h"
#include "table/csv/csv_file.h"

namespace basisfit {

/// Turns the cells of one column of one file into numbers or dates, in the column's own spelling.
/// A cell that does not fit is a Fault on `line`. Any thread may use it.
class ColumnReader {
 public:
  /// `shown` is what the first block with a value shows of the column.
  ColumnReader(CsvFile& file, Field field, const ColumnProfile& shown);

  /// The value of a cell that is not missing; NaN if it is a number that stands for missing.
  [[nodiscard]] double number(std::string_view text, std::uint32_t line) const;
  [[nodiscard]] double date(std::string_view text, std::uint32_t line) const;

  /// A cell of digits and this mark needs no closer look, unless the column has a unit sign.
  [[nodiscard]] char decimal() const { return decimal_; }
  /// True if numbers such as 1.234 are read with a decimal point, though nothing shows it is one.
  [[nodiscard]] bool assumes_point() const { return assumes_point_; }
  /// "$", "%" or ""; nothing if the column has shown no number but 0, or is not read as numbers.
  [[nodiscard]] std::optional<std::string_view> unit_sign() const { return unit_sign_; }
  [[nodiscard]] const std::string& column_name() const { return file_->dialect().names[column_]; }

  [[nodiscard]] Notation notation(const ColumnProfile& shown) const;
  [[nodiscard]] Notation date_notation(const ColumnProfile& shown) const;

  [[nodiscard]] Fault fault(std::string_view text, std::uint32_t line, std::string_view problem,
                            std::string hint) const;

 private:
  void choose_decimal(const ColumnProfile& shown);
  void choose_date_format(const ColumnProfile& shown);
  void require_remembered_unit() const;
  [[nodiscard]] char remembered_decimal() const;
  void warn_of_numbers(const ColumnProfile& shown) const;
  void note_dates(const ColumnProfile& shown) const;
  [[nodiscard]] char other_mark() const { return decimal_ == '.' ? ',' : '.'; }
  [[nodiscard]] char late_decimal() const;

  [[nodiscard]] Fault stray(std::string_view text, std::uint32_t line, std::string_view problem,
                            std::string_view remedy) const;

  CsvFile* file_;
  std::size_t column_;
  Notation remembered_;
  bool is_remembered_ = false;
  std::string date_format_;
  std::optional<std::string_view> unit_sign_;
  DateOrders orders_;
  char decimal_ = '.';
  /// If set, the first cell with the other mark has the whole file looked through.
  bool decimal_is_open_ = false;
  bool assumes_point_ = false;
};

}  // namespace basisfit
