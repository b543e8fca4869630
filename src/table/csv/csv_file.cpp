#include "table/csv/csv_file.h"

#include <algorithm>

#include "io/line_filter.h"

namespace basisfit {

std::unique_ptr<Stream> open_lines(Source& source, const ReadOptions& options) {
  return filter_lines(open_text(source, options.encoding), options.comment, options.skip_footer);
}

Chunker CsvFile::chunks() const {
  return {open_lines(*source_, options_), dialect_.data.offset, dialect_.delimiter,
          options_.chunk_bytes};
}

std::optional<ChunkRange> CsvFile::guess_chunk_at(std::uint64_t begin) const {
  const bool is_changed =
      !options_.encoding.empty() || options_.comment || options_.skip_footer > 0;
  if (size() == 0 || is_changed || is_gzip(*source_)) return std::nullopt;
  return guess_chunk(*source_, begin, options_.chunk_bytes);
}

std::size_t CsvFile::text_bytes(std::size_t enough) const {
  const auto text = open_text(*source_, options_.encoding);
  std::string buffer(1 << 15, '\0');
  std::size_t bytes = 0;
  for (std::size_t count = buffer.size(); count == buffer.size() && bytes < enough;
       bytes += count) {
    count = text->read(buffer);
  }
  return bytes;
}

}  // namespace basisfit
