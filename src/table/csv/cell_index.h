#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "table/csv/cells.h"

namespace basisfit {

/// The cells of one record of a chunk, by where they end.
struct IndexedRecord {
  const char* chunk;
  /// Offsets in the chunk: that of the byte before the record, and then the end of each cell.
  const std::uint32_t* bounds;
  std::size_t cells;

  /// From the start of cell `first` to the end of cell `last`, as written.
  [[nodiscard]] std::string_view span(std::size_t first, std::size_t last) const {
    const std::uint32_t begin = bounds[first] + 1;
    return {chunk + begin, bounds[last + 1] - begin};
  }
  [[nodiscard]] std::string_view text() const { return span(0, cells - 1); }

  /// Without its quotes, but with any padding.
  [[nodiscard]] Cell written(std::size_t column) const {
    const std::string_view text = span(column, column);
    if (text.starts_with('"')) return {{text.data() + 1, text.size() - 2}, true};
    return {text, false};
  }
  [[nodiscard]] Cell cell(std::size_t column) const {
    const Cell one = written(column);
    return one.quoted ? one : Cell{without_padding(one.raw), false};
  }
};

/// Where all the cells of a chunk end, found 64 bytes at a time.
class CellIndex {
 public:
  /// The last bound is repeated so many times, so that a vector can be loaded at any other.
  static constexpr std::size_t kMostLanes = 8;

  struct Counts {
    std::size_t separators = 0, lines = 0;
  };

  /// Nothing unless the chunk is plain: each line is a record and ends in LF or CRLF, quotes
  /// enclose whole cells, there is no NUL, and the delimiter is no space. `Records` splits the
  /// others.
  static std::optional<CellIndex> of(std::string_view chunk, char delimiter);

  [[nodiscard]] std::size_t lines() const { return line_ends_.size() - 1; }

  [[nodiscard]] IndexedRecord record(std::size_t line) const {
    const std::uint32_t* const bounds = &bounds_[line_ends_[line]];
    const std::size_t count = line_ends_[line + 1] - line_ends_[line];
    const bool has_cr = count > 1 && chunk_[bounds[count - 1]] == '\r';
    return {chunk_, bounds, has_cr ? count - 1 : count};
  }

 private:
  void find_lines(std::string_view chunk, Counts counts);

  const char* chunk_ = nullptr;
  std::unique_ptr<std::uint32_t[]> bounds_;  ///< −1, then each delimiter, CR and LF outside quotes.
  std::vector<std::uint32_t> line_ends_;     ///< 0, then the place of each LF in `bounds_`.
};

}  // namespace basisfit
