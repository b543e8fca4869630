#include "table/csv/file_scan.h"

#include <fmt/format.h>

#include <utility>

#include "support/text.h"
#include "table/csv/cells.h"

namespace basisfit {

FileScan::FileScan(BlockParser parser, const Admit& admit, Progress& progress)
    : parser_(std::move(parser)),
      admit_(admit),
      progress_(progress),
      chunker_(file().chunks()),
      next_line_(file().dialect().data.line) {}

void FileScan::resume(BlockParser parser) {
  parser_ = std::move(parser);
  chunker_.emplace(file().chunks());
  for (std::size_t chunk = 0; chunk < chunks_; ++chunk) chunker_->next();
}

Parse FileScan::cut() {
  Chunk chunk;
  try {
    chunk = chunker_->next();
  } catch (const Fault& fault) {
    chunker_.reset();
    return [refuse = refusal(fault)] { return refuse; };
  }
  const std::uint64_t used = chunker_->source_bytes_used();
  if (chunker_->done()) chunker_.reset();

  return [self = shared_from_this(), chunk, used, is_last = done()]() -> Deliver {
    try {
      auto parsed = std::make_shared<ParsedChunk>(self->parser_.parse(chunk.text));
      return [self, parsed, used, is_last] {
        self->progress_.advance(used - std::exchange(self->bytes_, used));
        return self->deliver(*parsed, is_last);
      };
    } catch (const Fault& fault) {
      return self->refusal(fault);
    } catch (const NeedsWholeFile&) {
      throw Interruption{self};
    }
  };
}

Deliver FileScan::refusal(const Fault& fault) {
  return [self = shared_from_this(), fault]() -> Work {
    throw fault.located(self->file().name(), self->next_line_);
  };
}

std::string FileScan::place(std::uint64_t line) const {
  return fmt::format("{}:{}", file().name(), line);
}

Work FileScan::deliver(ParsedChunk& parsed, bool is_last) {
  Block& block = parsed.block;
  block.first_line = next_line_;
  if (block.rows() > 0) last_row_line_ = next_line_ + block.line_offsets.back();
  tell_of_lines(parsed);
  totals_.append(parsed.totals, next_line_);
  next_line_ += parsed.lines;
  rows_ += block.rows();
  ++chunks_;
  if (is_last) tell_of_whole_file();
  if (block.rows() == 0) return {};
  return admit_(std::make_shared<const Block>(std::move(block)));
}

void FileScan::tell_of_lines(const ParsedChunk& parsed) {
  const std::size_t columns = file().dialect().names.size();
  if (parsed.first_short_row && !std::exchange(has_short_row_, true)) {
    warn(fmt::format("{}: the row has {} for {}; in such rows the absent cells are missing",
                     place(next_line_ + parsed.first_short_row->line),
                     counted(parsed.first_short_row->cells, "cell"), counted(columns, "column")));
  }
  if (parsed.first_blank_line && !first_blank_line_) {
    first_blank_line_ = next_line_ + *parsed.first_blank_line;
  }
  if (parsed.first_repeated_header && !std::exchange(has_repeated_header_, true)) {
    note(place(next_line_ + *parsed.first_repeated_header) +
         ": the header is repeated; such lines are skipped");
  }
  if (marked_rows_ == 0) {
    first_marked_line_ = next_line_ + parsed.first_marked_line;
    first_mark_ = parsed.first_mark;
  }
  marked_rows_ += parsed.marked_rows;
}

void FileScan::tell_of_whole_file() const {
  // --comment leaves blank lines behind.
  if (file().dialect().names.size() == 1 && !file().options().comment && first_blank_line_ &&
      *first_blank_line_ < last_row_line_) {
    warn(place(*first_blank_line_) + ": blank lines are not rows; write a missing value as NA");
  }
  // Where most rows have a mark, it belongs to their first cell, as in #ff0000.
  if (marked_rows_ > 0 && 2 * marked_rows_ <= rows_) {
    warn(fmt::format("{}: the row starts like a comment, and is read as data; if it is one, {}",
                     place(first_marked_line_), comment_hint({&first_mark_, 1})));
  }
  if (const auto line = totals_.suspect_line()) {
    warn(place(*line) +
         ": the row looks like a total or an average of the rows above, and is read "
         "as data; --skip-footer leaves the last lines out");
  }
}

}  // namespace basisfit
