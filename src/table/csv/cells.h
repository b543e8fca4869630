#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The syntax of RFC 4180. A quote is special only at the start of a cell, so that 5" is a value.
// The delimiter ' ' stands for runs of spaces and tabs.

namespace basisfit {

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

inline std::string_view without_padding(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

inline std::string_view first_line(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return is_line_end(c); })};
}

/// Where the next line starts, given where one ends.
inline std::size_t past_line_end(std::string_view text, std::size_t end) {
  if (end >= text.size()) return text.size();
  return end + (text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n' ? 2 : 1);
}

/// Where the first record of `text` ends, before its line end; npos if a quote is never closed.
std::size_t first_record_end(std::string_view text, char delimiter);

/// Removes the first record and its line end from `text`. An unclosed quote ends with its line.
std::string_view take_record(std::string_view& text, char delimiter);

std::uint64_t lines_in(std::string_view record);

/// The length of the whole records at the start of `text`, line ends included, when more follows.
std::size_t whole_records(std::string_view text, char delimiter);

bool has_letter(std::string_view text);

/// True if no cell of the record holds anything.
bool is_blank(std::string_view record, char delimiter);

/// True if the line starts with #, and not with an error of Excel's, such as #N/A or #REF!.
bool is_comment(std::string_view line, char delimiter = ' ');
/// The same for any character that some program starts its comments with, such as % or @.
bool starts_with_mark(std::string_view line, char delimiter);
/// "skip such lines with --comment '#'", for a line that starts with a mark.
std::string comment_hint(std::string_view line);

struct Cell {
  std::string_view raw;  ///< Without outer spaces, or else what is between its quotes.
  bool quoted = false;

  /// With doubled quotes made single.
  [[nodiscard]] std::string text() const;
  /// Without spaces inside the quotes either, no-break spaces included.
  [[nodiscard]] std::string_view bare() const;
};

/// Takes the cells of one record from left to right. fast-cpp-csv-parser finds where each ends.
class Cells {
 public:
  Cells(std::string_view record, char delimiter)
      : at_(record.data()), end_(record.data() + record.size()), delimiter_(delimiter) {
    skip_padding();
  }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::size_t taken() const { return taken_; }

  /// The next cell; an empty one when none is left.
  Cell next();

  /// The rest of the record, for a caller that finds the ends of cells as it parses them.
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  /// Takes `count` cells, of which the last ends at `stop`.
  void take(std::size_t count, const char* stop) {
    taken_ += count;
    at_ = stop == end_ ? end_ : stop + 1;
    skip_padding();
    done_ = delimiter_ == ' ' ? at_ == end_ : stop == end_;
  }

 private:
  void skip_padding() {
    while (at_ != end_ && (*at_ == ' ' || (*at_ == '\t' && delimiter_ != '\t'))) ++at_;
  }

  /// Where the cell at `at_` ends, before its separator.
  const char* end_of_cell();

  std::string plain_;  ///< The record from its first split cell on, as that library takes it.
  const char* at_;
  const char* end_;
  char delimiter_;
  bool done_ = false;
  std::size_t taken_ = 0;
};

/// One cell of a record; an empty one if the record is too short.
Cell cell_at(std::string_view record, std::size_t column, char delimiter);

}  // namespace basisfit
