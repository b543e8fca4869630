#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace basisfit {

/// What a column holds.
enum class ColumnKind { empty, number, date, text };

/// How the cells of a column become doubles. A missing cell is NaN.
enum class Reading {
  number,
  date,      ///< Days since 1970-01-01 UTC.
  category,  ///< An index into the block's texts, which are trimmed, composed and distinct.
  verbatim,  ///< An index into the block's texts, as written but unquoted; never missing.
};

/// A column to read. One column may be read in several ways at once.
struct Field {
  std::size_t column = 0;
  Reading reading = Reading::number;
  /// It matters only whether a number or date is missing. Any other may become 0, and go unchecked.
  bool is_skimmed = false;

  bool operator==(const Field&) const = default;
};

/// Consecutive rows of one file.
struct Block {
  std::size_t width = 0;                        ///< The number of fields.
  std::vector<double> values;                   ///< Row by row.
  std::vector<std::vector<std::string>> texts;  ///< Per field; empty if no field is text.
  std::vector<std::uint32_t> incomplete;        ///< The rows that hold a NaN, ascending.

  std::string file;
  std::uint64_t first_line = 1;
  std::vector<std::uint32_t> line_offsets;  ///< Per row, the line it starts on less first_line.

  [[nodiscard]] std::size_t rows() const { return line_offsets.size(); }
  [[nodiscard]] const double* row(std::size_t index) const { return values.data() + index * width; }
  /// "houses.csv:1042"
  [[nodiscard]] std::string place(std::size_t index) const {
    return file + ":" + std::to_string(first_line + line_offsets[index]);
  }
};

}  // namespace basisfit
