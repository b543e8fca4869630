#include "table/csv/cells.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.h"
#include "table/csv/library.h"
#include "table/missing.h"

namespace basisfit {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

using QuotedCells = io::double_quote_escape<',', '"'>;
using BareCells = io::no_quote_escape<','>;

bool is_space(char c) { return c == ' ' || c == '\t'; }

bool is_graphic(char c) { return c > ' ' && c <= '~'; }

bool starts_cell(std::string_view text, std::size_t at, char delimiter) {
  if (delimiter == ' ' && at > 0 && is_space(text[at - 1])) return true;
  while (at > 0 && is_space(text[at - 1]) && text[at - 1] != delimiter) --at;
  return at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1]);
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

std::string_view without_trailing_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

std::size_t first_record_end(std::string_view text, char delimiter) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_line_end(text[at])) return at;
    if (text[at] == '"' && starts_cell(text, at, delimiter)) at = closing_quote(text, at);
    if (at == kNowhere) return kNowhere;
  }
  return text.size();
}

std::string_view take_record(std::string_view& text, char delimiter) {
  const std::size_t end = first_record_end(text, delimiter);
  const std::string_view record = end == kNowhere ? first_line(text) : text.substr(0, end);
  text.remove_prefix(past_line_end(text, record.size()));
  return record;
}

std::uint64_t lines_in(std::string_view record) {
  std::uint64_t lines = 1;
  for (std::size_t at = 0; at < record.size(); ++at) {
    if (is_line_end(record[at]) && past_line_end(record, at) == at + 1) ++lines;
  }
  return lines;
}

std::size_t whole_records(std::string_view text, char delimiter) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // It may be half of a CRLF.
  std::size_t length = 0;
  for (std::size_t from = 0;;) {
    const std::size_t quote = std::min(text.find('"', from), text.size());
    std::size_t end = quote;
    while (end > from && !is_line_end(text[end - 1])) --end;
    if (end > from) length = end;
    if (quote == text.size()) return length;
    const std::size_t last =
        starts_cell(text, quote, delimiter) ? closing_quote(text, quote) : quote;
    if (last == kNowhere) return length;
    from = last + 1;
  }
}

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0xc3; });
}

bool is_blank(std::string_view record, char delimiter) {
  const auto is_filler = [&](char c) { return c == delimiter || c == '"' || is_space(c); };
  if (!std::ranges::all_of(record, is_filler)) return record == "```";  // A Markdown fence.
  for (Cells cells(record, delimiter); !cells.done();) {
    if (!cells.next().bare().empty()) return false;
  }
  return true;
}

bool is_comment(std::string_view line, char delimiter) {
  line = Cells(line, delimiter).rest();  // A tab before the mark may end an empty cell.
  constexpr std::array<std::string_view, 7> kErrors{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                    "#NAME?", "#NUM!",   "#NULL!"};
  return line.starts_with('#') && std::ranges::none_of(kErrors, [&](std::string_view error) {
           return same_word(line.substr(0, error.size()), error);
         });
}

bool starts_with_mark(std::string_view line, char delimiter) {
  constexpr std::string_view kMarks = "#%!;*/@";
  line = Cells(line, delimiter).rest();
  if (line.empty() || line[0] > '@' || line[0] == delimiter) return false;
  return line[0] == '#' ? is_comment(line, delimiter) : std::ranges::count(kMarks, line[0]) > 0;
}

std::string comment_hint(std::string_view line) {
  return fmt::format("skip such lines with {} ", option::kComment) +
         shell_word(trimmed(line).substr(0, 1));
}

std::string Cell::text() const {
  if (!quoted) return std::string(raw);
  std::string text = '"' + std::string(raw) + '"';
  char *begin = text.data(), *end = begin + text.size();
  QuotedCells::unescape(begin, end);
  return {begin, end};
}

std::string_view Cell::bare() const {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  if (!raw.empty() && is_graphic(raw.front()) && is_graphic(raw.back())) return raw;
  std::string_view text = raw;
  for (std::size_t before = kNowhere; text.size() != before;) {
    before = text.size();
    text = without_trailing_spaces(text);
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  }
  return text;
}

const char* Cells::end_of_cell() {
  if (plain_
          .empty()) {  // The library's separator is fixed when it is compiled, and NUL is its end.
    plain_ = rest();
    for (char& c : plain_)
      c = c == delimiter_ || (delimiter_ == ' ' && c == '\t') ? ','
                                                              : (c == ',' || c == '\0' ? '_' : c);
  }
  const std::size_t closing = rest().starts_with('"') ? closing_quote(rest(), 0) : kNowhere;
  const char* const start = plain_.c_str() + plain_.size() - rest().size();
  // The library would open a quote anywhere in a cell, so it takes over where ours has closed.
  return at_ +
         (BareCells::find_next_column_end(start + (closing == kNowhere ? 0 : closing)) - start);
}

Cell Cells::next() {
  if (done_) return {};
  const char* const stop = end_of_cell();
  const std::string_view written = without_trailing_spaces({at_, stop});
  take(1, stop);
  if (written.size() < 2 || written[0] != '"' || closing_quote(written, 0) != written.size() - 1)
    return {written, false};
  return {written.substr(1, written.size() - 2), true};
}

Cell cell_at(std::string_view record, std::size_t column, char delimiter) {
  Cells cells(record, delimiter);
  while (cells.taken() < column && !cells.done()) cells.next();
  return cells.next();
}

}  // namespace basisfit
