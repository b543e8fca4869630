#include "table/csv/records.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "table/csv/cells.h"
#include "table/csv/fault.h"
#include "table/csv/library.h"

namespace basisfit {
namespace {

/// A chunk as LineReader needs it: after an empty line, so that no byte-order mark is stripped;
/// with LF for a lone CR; and with a final LF.
class ChunkBytes : public io::ByteSourceBase {
 public:
  explicit ChunkBytes(std::string_view chunk) : chunk_(chunk) {}

  int read(char* buffer, int size) override {
    char* to = buffer;
    char* const end = buffer + size;
    if (to != end && !std::exchange(has_started_, true)) *to++ = '\n';
    const std::string_view part = chunk_.substr(0, end - to);
    part.copy(to, part.size());
    for (auto at = part.find('\r'); at != part.npos; at = part.find('\r', at + 1)) {
      if (past_line_end(chunk_, at) == at + 1) to[at] = '\n';
    }
    to += part.size();
    chunk_.remove_prefix(part.size());
    if (to != end && !std::exchange(has_ended_, true)) *to++ = '\n';
    return static_cast<int>(to - buffer);
  }

 private:
  std::string_view chunk_;  ///< What is left of it.
  bool has_started_ = false;
  bool has_ended_ = false;
};

/// LineReader looks for the line's end byte by byte, which takes half the time when unrolled.
#ifndef __clang__
[[gnu::flatten, gnu::noinline, gnu::optimize("unroll-loops")]]
#endif
const char*
read_line(io::LineReader& reader) {
  return reader.next_line();
}

}  // namespace

Records::Records(std::string_view chunk, char delimiter)
    : chunk_(chunk),
      delimiter_(delimiter),
      has_quotes_(chunk.find('"') != std::string_view::npos),
      reader_(std::make_unique<io::LineReader>("", std::make_unique<ChunkBytes>(chunk))) {
  read_line(*reader_);
}

Records::~Records() = default;

bool Records::next() {
  if (offset_ == chunk_.size()) return false;
  const std::size_t start = offset_;
  line_ = lines_read_;
  record_ = next_line();
  if (has_quotes_ && record_.find('"') != std::string_view::npos) join_quoted_lines(start);
  return true;
}

std::string_view Records::next_line() {
  const std::string_view rest = chunk_.substr(offset_);
  std::string_view line;
  try {
    // The reader may move its copy of the text, so the line is taken from the chunk.
    line = rest.substr(0, reader_ ? std::strlen(read_line(*reader_)) : 0);
  } catch (const io::error::line_length_limit_exceeded&) {
    reader_.reset();  // Some releases of it stop at lines of 1 MiB.
  }
  if (!reader_) line = rest.substr(0, rest.find_first_of(std::string_view("\r\n\0", 3)));
  const std::size_t end = offset_ + line.size();
  if (end < chunk_.size() && chunk_[end] == '\0') {
    throw Fault(lines_read_, "the line holds a NUL byte, so it is not UTF-8 text", encoding_hint());
  }
  offset_ = past_line_end(chunk_, end);
  ++lines_read_;
  return line;
}

void Records::join_quoted_lines(std::size_t start) {
  const auto unclosed = [&] {
    return Fault(line_, "a quote opens a cell and is not closed at the end of one",
                 "close the quote, and double any quote inside a quoted cell");
  };
  const std::size_t length = first_record_end(chunk_.substr(start), delimiter_);
  if (length == record_.size()) return;
  if (length == std::string_view::npos) throw unclosed();
  while (offset_ < start + length) next_line();
  record_ = chunk_.substr(start, length);
  // A stray quote runs on to the next one in the file, and would swallow the rows between.
  for (Cells cells(record_, delimiter_); !cells.done();) {
    const Cell cell = cells.next();
    if (!cell.quoted && std::ranges::any_of(cell.raw, is_line_end)) throw unclosed();
  }
}

}  // namespace basisfit
