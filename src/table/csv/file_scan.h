#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "support/messages.h"
#include "table/csv/block_parser.h"
#include "table/pipeline.h"

namespace basisfit {

/// One pass over one file. The steps that it returns keep it alive.
class FileScan : public std::enable_shared_from_this<FileScan> {
 public:
  /// Ends the pipeline, in the order of the data, at a chunk that cannot be parsed as things stand.
  /// The scan can `resume` there.
  struct Interruption {
    std::shared_ptr<FileScan> scan;
    bool needs_whole_file;  ///< Else the chunk's end was guessed wrongly.
  };

  FileScan(BlockParser parser, const Admit& admit, Progress& progress);

  [[nodiscard]] const CsvFile& file() const { return parser_.file(); }
  [[nodiscard]] bool done() const { return is_cut_; }

  /// Cuts the next chunk. That of a plain file is only guessed, so that any thread can read it.
  Parse cut();

  /// Goes back to the first chunk that was not delivered, and guesses no more.
  void resume(BlockParser parser);

 private:
  void start_chunker(std::size_t chunks_to_skip);
  Deliver parse(const Chunk& chunk, bool is_guess, bool is_last, std::uint64_t bytes);
  Deliver refusal(const Fault& fault);
  Work deliver(ParsedChunk& parsed, bool is_last);
  void tell_of_lines(const ParsedChunk& parsed);
  void tell_of_whole_file() const;
  void tell_of_totals() const;
  [[nodiscard]] std::string place(std::uint64_t line) const;

  BlockParser parser_;
  const Admit& admit_;
  Progress& progress_;

  // How far the cutting is.
  std::uint64_t next_guess_;
  std::size_t guesses_ = 0;
  std::optional<Chunker> chunker_;
  bool is_cut_ = false;

  // What the chunks delivered so far add up to.
  std::size_t chunks_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t next_line_;
  std::uint64_t last_row_line_ = 0;
  std::optional<std::uint64_t> first_blank_line_;
  bool has_short_row_ = false;
  bool has_repeated_header_ = false;
  std::uint64_t marked_rows_ = 0;
  std::uint64_t first_marked_line_ = 0;
  char first_mark_ = 0;
  std::uint64_t comments_ = 0, first_comment_line_ = 0;
  std::uint64_t unmet_rows_ = 0, undecided_rows_ = 0;
};

}  // namespace basisfit
