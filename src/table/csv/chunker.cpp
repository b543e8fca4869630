#include "table/csv/chunker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/text.h"
#include "table/csv/cells.h"

namespace basisfit {
namespace {

std::size_t shortest_rest(std::size_t chunk_bytes) { return chunk_bytes / 16; }

}  // namespace

Fault record_too_long(std::uint64_t line) {
  return {line, fmt::format("the record is longer than the limit of {}", byte_size(kLongestRecord)),
          "look for a quote that is never closed, or for missing line ends"};
}

Chunker::Chunker(std::unique_ptr<Stream> text, std::uint64_t start, char delimiter,
                 std::size_t chunk_bytes)
    : text_(std::move(text)),
      delimiter_(delimiter),
      chunk_bytes_(std::clamp<std::size_t>(chunk_bytes, 1, kLongestRecord)) {
  std::string skipped(std::min<std::uint64_t>(start, 1 << 16), '\0');
  for (std::size_t step = 0; start > 0; start -= step) {
    step = std::min<std::uint64_t>(start, skipped.size());
    text_->read({skipped.data(), step});
  }
}

Chunk Chunker::next() {
  for (std::size_t limit = chunk_bytes_;; limit = std::min(2 * limit, kLongestRecord)) {
    const std::size_t kept = unfinished_.size();
    const std::size_t size = std::max(kept, limit + shortest_rest(chunk_bytes_));
    std::shared_ptr<char[]> storage(new char[size]);  // Not cleared: only what is read is touched.
    unfinished_.copy(storage.get(), kept);
    const std::string_view text(storage.get(),
                                kept + text_->read({storage.get() + kept, size - kept}));
    done_ = text.size() < size;
    const std::size_t length =
        done_ ? text.size() : whole_records(text.substr(0, limit), delimiter_);
    unfinished_ = text.substr(length);
    if (length > 0 || done_) return {std::move(storage), text.substr(0, length)};
    if (limit == kLongestRecord) throw record_too_long(0);
  }
}

Chunk ChunkRange::read() const {
  std::shared_ptr<char[]> storage(new char[end - begin]);
  const std::string_view text(storage.get(), source->read(begin, {storage.get(), end - begin}));
  return {std::move(storage), text};
}

std::optional<ChunkRange> guess_chunk(Source& source, std::uint64_t begin,
                                      std::size_t chunk_bytes) {
  constexpr std::size_t kUsualLine = 4096;
  chunk_bytes = std::clamp<std::size_t>(chunk_bytes, 1, kLongestRecord);
  const std::uint64_t limit = begin + chunk_bytes;
  if (limit + shortest_rest(chunk_bytes) > source.size())
    return ChunkRange{&source, begin, std::max(begin, source.size()), true};
  for (std::size_t wanted = kUsualLine, size = 0; size < chunk_bytes / 2; wanted *= 4) {
    size = std::min(wanted, chunk_bytes / 2);
    const Chunk chunk = ChunkRange{&source, limit - size, limit, false}.read();
    std::string_view tail = chunk.text;
    if (tail.ends_with('\r')) tail.remove_suffix(1);  // It may be half of a CRLF.
    std::size_t end = 0;                              // Searching forwards is many times as fast.
    while (const std::size_t later = tail.find('\n', end) + 1) end = later;
    if (tail.find('\r', end) != tail.npos) break;
    if (end > 0) return ChunkRange{&source, begin, limit - size + end, false};
  }
  return std::nullopt;
}

}  // namespace basisfit
