#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/source.h"
#include "io/stream.h"
#include "table/csv/cells.h"
#include "table/csv/chunker.h"
#include "table/csv/dialect.h"
#include "table/csv/totals.h"
#include "table/missing.h"
#include "table/read_options.h"

namespace basisfit {

/// The text of `source` as UTF-8, without the comments and the footer that `options` name.
std::unique_ptr<Stream> open_lines(Source& source, const ReadOptions& options);

/// One file of a table, whose dialect is known. The options must outlive it.
class CsvFile {
 public:
  CsvFile(std::shared_ptr<Source> source, Dialect dialect, const ReadOptions& options)
      : source_(std::move(source)),
        dialect_(std::move(dialect)),
        options_(options),
        missing_(options) {}

  [[nodiscard]] const std::string& name() const { return source_->name(); }
  [[nodiscard]] std::uint64_t size() const { return source_->size(); }
  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] const MissingWords& missing() const { return missing_; }

  /// The rows from the first one on.
  [[nodiscard]] Chunker chunks(std::optional<std::size_t> chunk_bytes = {}) const;
  /// The last chunk without a total and what follows it. Any thread may call it.
  [[nodiscard]] std::string_view without_footer(std::string_view last_chunk) const;
  /// What that has found.
  [[nodiscard]] const TotalRows& total_rows() const { return total_rows_; }
  /// The length of its text, or at least `enough` if it is longer than that.
  [[nodiscard]] std::size_t text_bytes(std::size_t enough) const;
  /// The chunk that starts at `begin`, if the file's text is its bytes as they are and a guess can
  /// be made.
  [[nodiscard]] std::optional<ChunkRange> guess_chunk_at(std::uint64_t begin) const;

  /// True if the record is a line of the header again, as in files that were joined.
  [[nodiscard]] bool repeats_header(std::string_view record) const {
    if (record.starts_with(kByteOrderMark[0]) && record.starts_with(kByteOrderMark))
      record.remove_prefix(kByteOrderMark.size());
    for (const std::string& line : dialect_.header_lines) {
      if (line == record) return true;
    }
    return false;
  }

  /// True for a line that starts with #, where a row would start with a number or a date.
  [[nodiscard]] bool is_comment_row(std::string_view record) const {
    return dialect_.starts_with_values && !options_.keeps_marked_rows &&
           is_comment(record, dialect_.delimiter);
  }

 private:
  std::shared_ptr<Source> source_;
  Dialect dialect_;
  const ReadOptions& options_;
  MissingWords missing_;
  mutable std::mutex mutex_;
  mutable std::optional<std::size_t> searched_chunk_bytes_;
  mutable TotalRows total_rows_;
};

}  // namespace basisfit
