#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "support/memory.h"

namespace io {
class LineReader;
}

namespace basisfit {

/// The records of a chunk, one after another. A record is a line, unless quotes hold line breaks.
class Records {
 public:
  Records(std::string_view chunk, char delimiter);
  ~Records();

  /// Moves to the next record; false after the last. Throws a Fault if the text is not records.
  bool next();

  /// Without its line end. It is a part of the chunk.
  [[nodiscard]] std::string_view text() const { return record_; }
  /// The line that the record starts on, from 0.
  [[nodiscard]] std::uint32_t line() const { return line_; }
  [[nodiscard]] std::uint32_t lines_read() const { return lines_read_; }

 private:
  std::string_view next_line();
  void join_quoted_lines(std::size_t start);

  std::string_view chunk_;
  char delimiter_;
  bool has_quotes_;
  UncountedMemory buffer_{48 << 20};  ///< The reader's, of which a chunk fills little.
  std::unique_ptr<io::LineReader> reader_;
  std::size_t offset_ = 0;  ///< Of the next line in the chunk.
  std::string_view record_;
  std::uint32_t line_ = 0;
  std::uint32_t lines_read_ = 0;
};

}  // namespace basisfit
