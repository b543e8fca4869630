#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/csv/cells.h"
#include "table/csv/dialect.h"
#include "table/missing.h"
#include "table/read_options.h"

namespace basisfit {

inline constexpr std::size_t kMostColumns = 1'000'000;
inline constexpr std::size_t kSampleRows = 400;

enum class CellType { blank, missing, number, date, text };

/// One of the first records of a file.
struct SampleRow {
  Position start;
  Position next;
  std::string_view text;
  bool follows_gap = false;  ///< A blank line or a comment is just above it.
  std::vector<Cell> cells;
  std::vector<CellType> types;

  [[nodiscard]] CellType type(std::size_t column) const {
    return column < types.size() ? types[column] : CellType::blank;
  }
  [[nodiscard]] std::size_t count(CellType type) const;
  [[nodiscard]] std::size_t values() const {
    return count(CellType::number) + count(CellType::date);
  }
  /// The number of cells that are not blank.
  [[nodiscard]] std::size_t filled() const { return cells.size() - count(CellType::blank); }
  /// The number of cells up to the last that is not blank.
  [[nodiscard]] std::size_t extent() const;
};

/// The first records of a file, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;  ///< Without blank rows and comments.
  /// The last few comments above the rows, without their marks. One may be the header.
  std::vector<SampleRow> comments;
  /// The block of data is the run of equally wide rows that holds the most values.
  std::size_t block = 0, block_end = 0, width = 1;
  bool is_certain = false;  ///< It has so many rows of nothing but values that the sample ends.

  /// True if the first line has a word in every cell, the next has a number or a date, and all down
  /// to the block are equally wide.
  [[nodiscard]] bool is_plain() const;
};

/// Splits the start of a file. `text` must outlive it and the samples.
class Sampler {
 public:
  Sampler(std::string_view text, const ReadOptions& options)
      : text_(text), options_(options), missing_(options) {}

  /// Throws a Fault, whose line is the file's own, if a row has too many cells.
  [[nodiscard]] Sample sample(Position start, char delimiter) const;
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  [[nodiscard]] SampleRow split(std::string_view record, Position start, char delimiter) const;
  [[nodiscard]] CellType type_of(std::string_view text) const;
  /// Moves `position` past the comments and blank lines at it.
  std::vector<SampleRow> take_comments(Position& position, char delimiter) const;

  std::string_view text_;
  const ReadOptions& options_;
  MissingWords missing_;
};

}  // namespace basisfit
