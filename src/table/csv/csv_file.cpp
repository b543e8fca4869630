#include "table/csv/csv_file.h"

#include <algorithm>

#include "io/line_filter.h"

namespace basisfit {

std::unique_ptr<Stream> open_lines(Source& source, const ReadOptions& options) {
  return filter_lines(open_text(source, options.encoding), options.comment,
                      options.skip_footer.value_or(0));
}

Chunker CsvFile::chunks(std::optional<std::size_t> chunk_bytes) const {
  return {open_lines(*source_, options_), dialect_.data.offset, dialect_.delimiter,
          chunk_bytes.value_or(options_.chunk_bytes)};
}

std::string_view CsvFile::without_footer(std::string_view last_chunk) const {
  const std::scoped_lock lock(mutex_);
  // A chunk whose start was guessed wrongly comes again with another length.
  if (searched_chunk_bytes_ != last_chunk.size()) {
    total_rows_ = find_total_rows(*this, last_chunk);
    if (total_rows_.footer && total_rows_.footer_bytes > last_chunk.size()) {
      total_rows_.doubtful.push_back(*std::exchange(total_rows_.footer, {}));
      total_rows_.footer_bytes = 0;
    }
    searched_chunk_bytes_ = last_chunk.size();
  }
  return last_chunk.substr(0, last_chunk.size() - total_rows_.footer_bytes);
}

std::optional<ChunkRange> CsvFile::guess_chunk_at(std::uint64_t begin) const {
  const bool is_changed =
      !options_.encoding.empty() || options_.comment || options_.skip_footer > 0U;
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
