#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/messages.h"
#include "table/csv/block_parser.h"
#include "table/pipeline.h"

namespace basisfit {

/// One pass over one file. The steps that it returns keep it alive.
class FileScan : public std::enable_shared_from_this<FileScan> {
 public:
  /// The columns of `fields` are the file's own.
  FileScan(CsvFile& file, std::vector<Field> fields, const Admit& admit, Progress& progress);

  [[nodiscard]] const BlockParser& parser() const { return parser_; }
  [[nodiscard]] bool done() const { return !chunker_; }

  /// Cuts the next chunk.
  Parse cut();

 private:
  Deliver refusal(const Fault& fault);
  Work deliver(ParsedChunk& parsed, bool is_last);
  void warn_of_gaps(const ParsedChunk& parsed);
  [[nodiscard]] std::string place(std::uint64_t line) const;

  BlockParser parser_;
  const Admit& admit_;
  Progress& progress_;
  std::optional<Chunker> chunker_;
  std::uint64_t bytes_reported_ = 0;

  // What the chunks delivered so far add up to.
  std::uint64_t next_line_;
  std::uint64_t last_row_line_ = 0;
  std::optional<std::uint64_t> first_blank_line_;
  bool has_short_row_ = false;
  TotalsCheck totals_;
};

}  // namespace basisfit
