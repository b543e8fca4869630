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
      next_guess_(file().dialect().data.offset),
      next_line_(file().dialect().data.line) {}

void FileScan::resume(BlockParser parser) {
  parser_ = std::move(parser);
  start_chunker(chunks_);
  is_cut_ = false;
}

void FileScan::start_chunker(std::size_t chunks_to_skip) {
  chunker_.emplace(file().chunks());
  for (std::size_t chunk = 0; chunk < chunks_to_skip && !chunker_->done(); ++chunk)
    chunker_->next();
}

Parse FileScan::cut() {
  const auto self = shared_from_this();
  if (const auto guess = chunker_ ? std::nullopt : file().guess_chunk_at(next_guess_)) {
    next_guess_ = guess->end;
    ++guesses_;
    is_cut_ = guess->is_last;
    return [self, range = *guess] {
      return self->parse(range.read(), !range.is_last, range.is_last, range.end);
    };
  }
  try {
    // If an earlier guess was wrong, its Interruption comes first, and what is cut here is dropped.
    if (!chunker_) start_chunker(guesses_);
    const Chunk chunk = chunker_->next();
    const std::uint64_t bytes = chunker_->source_bytes_used();
    is_cut_ = chunker_->done();
    if (is_cut_) chunker_.reset();
    return [self, chunk, is_last = is_cut_, bytes] {
      return self->parse(chunk, false, is_last, bytes);
    };
  } catch (const Fault& fault) {
    is_cut_ = true;
    return [refuse = refusal(fault)] { return refuse; };
  }
}

/// `bytes` is how much of the source has been used at the chunk's end.
Deliver FileScan::parse(const Chunk& chunk, bool is_guess, bool is_last, std::uint64_t bytes) {
  const auto self = shared_from_this();
  const char delimiter = file().dialect().delimiter;
  const std::string_view text = is_last ? file().without_footer(chunk.text) : chunk.text;
  const std::optional<CellIndex> index = CellIndex::of(text, delimiter);
  if (is_guess && !index && whole_records(text, delimiter) != text.size()) {
    throw Interruption{self, false};
  }
  try {
    const auto parsed =
        std::make_shared<ParsedChunk>(index ? parser_.parse(text, *index) : parser_.parse(text));
    return [self, parsed, is_last, bytes] {
      self->progress_.advance(bytes - std::exchange(self->bytes_, bytes));
      return self->deliver(*parsed, is_last);
    };
  } catch (const Fault& fault) {
    return refusal(fault);
  } catch (const NeedsWholeFile&) {
    throw Interruption{self, true};
  }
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
  next_line_ += parsed.lines;
  rows_ += block.rows();
  ++chunks_;
  if (is_last) tell_of_whole_file();
  if (block.rows() == 0) return {};
  return admit_(std::make_shared<Block>(std::move(block)));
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
  if (comments_ == 0) first_comment_line_ = next_line_ + parsed.first_comment_line;
  comments_ += parsed.comments;
  unmet_rows_ += parsed.unmet_rows;
  undecided_rows_ += parsed.undecided_rows;
}

void FileScan::tell_of_whole_file() const {
  // --comment leaves blank lines behind.
  if (file().dialect().names.size() == 1 && !file().options().comment && first_blank_line_ &&
      *first_blank_line_ < last_row_line_) {
    warn(place(*first_blank_line_) + ": blank lines are not rows; write a missing value as NA");
  }
  // Where most rows have a mark, it belongs to their first cell, as in #ff0000.
  if (marked_rows_ > 0 && 2 * marked_rows_ <= rows_ + unmet_rows_ &&
      !file().options().keeps_marked_rows) {
    throw Error(place(first_marked_line_) + ": the line may be a comment or a row",
                comment_hint({&first_mark_, 1}) +
                    fmt::format(", or keep them as rows with {} none", option::kComment));
  }
  if (comments_ > 0) {
    note(fmt::format("{}: skipped {} among the rows", place(first_comment_line_),
                     counted(comments_, "comment")));
  }
  if (undecided_rows_ > 0) {
    note(fmt::format("{}: {} leaves out {} for a missing value", file().name(), option::kWhere,
                     counted(undecided_rows_, "row")));
  }
  tell_of_totals();
}

void FileScan::tell_of_totals() const {
  const TotalRows& totals = file().total_rows();
  for (const TotalRows::Row& row : totals.doubtful) {
    if (parser_.filter().judge(row.record, nullptr, 0) != RowFilter::Verdict::meets) continue;
    const std::string& column =
        file().dialect().names[std::min(row.label_column, file().dialect().names.size() - 1)];
    const std::string way_out =
        row.lines_left > 0 ? fmt::format("{} {}", option::kSkipFooter,
                                         row.lines_left + file().options().skip_footer.value_or(0))
        : row.label.empty()
            ? spelled(option::kWhere)
            : fmt::format("{} ", option::kWhere) + shell_word(column + "!=" + row.label);
    throw Error(place(row.line) + ": the row is the sum or the average of other rows",
                fmt::format("leave it out with {}, or keep it as data with {} 0", way_out,
                            option::kSkipFooter));
  }
  if (!totals.footer) return;
  note(fmt::format(
      "{}: left out {}{}, as it is the sum or the average of the rows above ({} 0 keeps it)",
      place(totals.footer->line), in_quotes(totals.footer->label),
      totals.footer->lines_left > 1 ? " and what follows" : "", option::kSkipFooter));
}

}  // namespace basisfit
