#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "support/uncleared.h"

namespace basisfit {

/// What a column holds.
enum class ColumnKind { empty, number, date, text };

/// How the cells of a column become doubles. A missing cell is NaN.
enum class Reading {
  number,
  date,        ///< Days since 1970-01-01 UTC.
  utc_offset,  ///< Of a date: the days by which its clock, as written, is ahead of UTC.
  category,    ///< An index into the block's texts, which are trimmed and composed.
  verbatim,    ///< A place in the block's `verbatim`: as written but unquoted; never missing.
};

/// A column to read. One column may be read in several ways at once.
struct Field {
  std::size_t column = 0;
  Reading reading = Reading::number;
  /// Not 0 if it only holds a place for other cells, such as a lag's. Comparisons ignore it.
  std::uint32_t stands_for = 0;

  [[nodiscard]] bool is_text() const {
    return reading == Reading::category || reading == Reading::verbatim;
  }
  bool operator==(const Field& other) const {
    return column == other.column && reading == other.reading;
  }
  bool operator<(const Field& other) const {
    return std::pair(column, reading) < std::pair(other.column, other.reading);
  }
};

using Texts = std::vector<std::string>;

/// Consecutive rows of one file.
struct Block {
  std::size_t width = 0;    ///< The number of fields.
  UnclearedNumbers values;  ///< Row by row.
  /// Per field; null unless it is a category. Blocks may share a list, and it may hold a text
  /// twice.
  std::vector<std::shared_ptr<const Texts>> texts;
  std::string verbatim;                   ///< The cells of such fields, each with a NUL after it.
  std::vector<std::uint32_t> incomplete;  ///< The rows that hold a NaN, ascending.

  std::string file;
  std::uint64_t first_line = 1;
  std::vector<std::uint32_t> line_offsets;  ///< Per row, the line it starts on less first_line.

  [[nodiscard]] std::size_t rows() const { return line_offsets.size(); }
  [[nodiscard]] const double* row(std::size_t index) const { return values.data() + index * width; }
  /// Sets `incomplete`.
  void find_gaps();
  /// Gives each category whose list is far longer than the block a list of its own cells' texts.
  void shorten_texts();

  /// Of a cell of text that is not missing.
  [[nodiscard]] std::string_view text(std::size_t index, std::size_t field) const {
    const auto number = static_cast<std::size_t>(row(index)[field]);
    return field < texts.size() && texts[field] ? std::string_view((*texts[field])[number])
                                                : &verbatim[number];
  }
  [[nodiscard]] std::uint64_t line(std::size_t index) const {
    return first_line + line_offsets[index];
  }
  /// "houses.csv:1042"
  [[nodiscard]] std::string place(std::size_t index) const {
    return file + ":" + std::to_string(line(index));
  }
};

bool has_nan(std::span<const double> values);

}  // namespace basisfit
