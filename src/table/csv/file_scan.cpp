#include "table/csv/file_scan.h"

#include <fmt/format.h>

#include <utility>

#include "support/text.h"

namespace basisfit {

FileScan::FileScan(CsvFile& file, std::vector<Field> fields, const Admit& admit, Progress& progress)
    : parser_(file, std::move(fields)),
      admit_(admit),
      progress_(progress),
      chunker_(file.chunks()),
      next_line_(file.dialect().data.line) {}

Parse FileScan::cut() {
  Chunk chunk;
  try {
    chunk = chunker_->next();
  } catch (const Fault& fault) {
    chunker_.reset();
    return [refuse = refusal(fault)] { return refuse; };
  }
  const std::uint64_t used = chunker_->source_bytes_used();
  progress_.advance(used - std::exchange(bytes_reported_, used));
  if (chunker_->done()) chunker_.reset();

  return [self = shared_from_this(), chunk, is_last = done()]() -> Deliver {
    try {
      auto parsed = std::make_shared<ParsedChunk>(self->parser_.parse(chunk.text));
      return [self, parsed, is_last] { return self->deliver(*parsed, is_last); };
    } catch (const Fault& fault) {
      return self->refusal(fault);
    }
  };
}

Deliver FileScan::refusal(const Fault& fault) {
  return [self = shared_from_this(), fault]() -> Work {
    throw fault.located(self->parser_.file().name(), self->next_line_);
  };
}

std::string FileScan::place(std::uint64_t line) const {
  return fmt::format("{}:{}", parser_.file().name(), line);
}

Work FileScan::deliver(ParsedChunk& parsed, bool is_last) {
  Block& block = parsed.block;
  block.first_line = next_line_;
  if (block.rows() > 0) last_row_line_ = next_line_ + block.line_offsets.back();
  warn_of_gaps(parsed);
  next_line_ += parsed.lines;
  totals_.append(parsed.totals);
  if (is_last && totals_.last_row_is_total()) {
    warn(place(last_row_line_) + ": the last row looks like a total; remove it if it is one");
  }
  if (block.rows() == 0) return {};
  return admit_(std::make_shared<const Block>(std::move(block)));
}

void FileScan::warn_of_gaps(const ParsedChunk& parsed) {
  const std::size_t columns = parser_.file().dialect().names.size();
  if (parsed.first_short_row && !std::exchange(has_short_row_, true)) {
    warn(fmt::format("{}: the row has {} for {}; in such rows the absent cells are missing",
                     place(next_line_ + parsed.first_short_row->line),
                     counted(parsed.first_short_row->cells, "cell"), counted(columns, "column")));
  }
  if (parsed.first_blank_line && !first_blank_line_) {
    first_blank_line_ = next_line_ + *parsed.first_blank_line;
  }
  if (columns == 1 && first_blank_line_ && *first_blank_line_ < last_row_line_) {
    warn(place(*first_blank_line_) + ": blank lines are not rows; write a missing value as NA");
  }
}

}  // namespace basisfit
