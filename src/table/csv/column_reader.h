#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "table/block.h"
#include "table/csv/csv_file.h"
#include "table/csv/fault.h"
#include "table/csv/spelling.h"
#include "table/remedies.h"

namespace basisfit {

/// Turns the cells of one column of one file into numbers or dates, in the column's own spelling.
/// A cell that does not fit is a Fault on `line`. Any thread may use it.
class ColumnReader {
 public:
  /// The column of `field` is the file's own.
  ColumnReader(const CsvFile& file, Field field, ColumnSpelling spelling, Remedies remedies)
      : file_(&file), field_(field), spelling_(std::move(spelling)), remedies_(remedies) {}

  [[nodiscard]] const CsvFile& file() const { return *file_; }
  [[nodiscard]] Field field() const { return field_; }
  [[nodiscard]] std::string_view name() const { return remedies_.column; }
  [[nodiscard]] const ColumnSpelling& spelling() const { return spelling_; }

  /// NaN if the cell is missing.
  [[nodiscard]] double value(std::string_view text, std::uint32_t line) const;

  [[nodiscard]] Fault fault(std::string_view text, std::uint32_t line, std::string_view problem,
                            std::string hint) const;

 private:
  [[nodiscard]] double number(std::string_view text, std::uint32_t line) const;
  [[nodiscard]] double date(std::string_view text, std::uint32_t line) const;
  [[nodiscard]] Fault stray(std::string_view text, std::uint32_t line,
                            std::string_view problem) const;
  [[nodiscard]] Fault bad_date(std::string_view text, std::uint32_t line,
                               std::string_view problem) const;

  const CsvFile* file_;
  Field field_;
  ColumnSpelling spelling_;
  Remedies remedies_;
};

}  // namespace basisfit
