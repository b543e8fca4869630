#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/stream.h"
#include "table/csv/fault.h"

namespace basisfit {

inline constexpr std::size_t kLongestRecord = 16 << 20;

Fault record_too_long(std::uint64_t line);

/// Whole records.
struct Chunk {
  std::shared_ptr<char[]> storage;
  std::string_view text;
};

/// Cuts text into chunks of about `chunk_bytes`, at places that depend on the text alone: each ends
/// with the last record that is whole within that many bytes. A short rest of the text goes with
/// the chunk before it, so that the last chunk holds a footer whole.
class Chunker {
 public:
  /// The first record starts `start` bytes into `text`.
  Chunker(std::unique_ptr<Stream> text, std::uint64_t start, char delimiter,
          std::size_t chunk_bytes);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::uint64_t source_bytes_used() const { return text_->used(); }

  /// The last chunk may be empty.
  Chunk next();

 private:
  std::unique_ptr<Stream> text_;
  char delimiter_;
  std::size_t chunk_bytes_;
  std::string unfinished_;  ///< The start of the next record.
  bool done_ = false;
};

/// Bytes of a file that any thread can read.
struct ChunkRange {
  Source* source;
  std::uint64_t begin, end;
  bool is_last;

  [[nodiscard]] Chunk read() const;
};

/// The chunk of a plain file that starts at `begin`, from a look at its end alone. It is the one
/// that a Chunker would cut, unless its last line end proves to be inside quotes. Nothing if no LF
/// is near.
std::optional<ChunkRange> guess_chunk(Source& source, std::uint64_t begin, std::size_t chunk_bytes);

}  // namespace basisfit
