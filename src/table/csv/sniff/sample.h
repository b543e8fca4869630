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
  [[nodiscard]] std::size_t lines() const { return next.line - start.line; }
  /// The number of cells that are not blank.
  [[nodiscard]] std::size_t filled() const { return cells.size() - count(CellType::blank); }
  [[nodiscard]] bool is_all_text() const { return count(CellType::text) == filled(); }
  /// The number of cells up to the last that is not blank.
  [[nodiscard]] std::size_t extent() const;
};

/// The first records of a file, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;  ///< Without blank rows and comments.
  std::size_t width = 1;        ///< The number of cells in the block of data.
  std::size_t block = 0;        ///< Where the longest run of such rows starts.
  bool is_certain = false;      ///< The block is so plain that the sample was ended early.
};

bool has_letter(std::string_view text);

/// Splits the start of a file. `text` must outlive it and the samples.
class Sampler {
 public:
  Sampler(std::string_view text, const ReadOptions& options)
      : text_(text), options_(options), missing_(options) {}

  /// Throws a Fault, whose line is the file's own, if there are too many cells.
  [[nodiscard]] SampleRow split(std::string_view record, Position start, char delimiter) const;
  [[nodiscard]] Sample sample(Position start, char delimiter) const;
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  [[nodiscard]] CellType type_of(std::string_view text) const;

  std::string_view text_;
  const ReadOptions& options_;
  MissingWords missing_;
};

}  // namespace basisfit
