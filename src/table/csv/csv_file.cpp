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

bool CsvFile::repeats_header(std::string_view record) const {
  if (record.starts_with(kByteOrderMark)) record.remove_prefix(kByteOrderMark.size());
  return std::ranges::find(dialect_.header_lines, record) != dialect_.header_lines.end();
}

}  // namespace basisfit
