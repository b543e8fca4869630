#include "table/csv/sniff/sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "support/text.h"
#include "table/csv/fault.h"
#include "table/csv/sniff/file_start.h"
#include "table/dates.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

/// True if the last rows are so many, so alike and so full of values that they must be the data.
bool ends_in_plain_block(const std::vector<SampleRow>& rows) {
  constexpr std::size_t kConvincing = 24;
  const std::size_t width = rows.back().cells.size();
  return width > 1 && rows.size() >= kConvincing &&
         std::all_of(rows.rbegin(), rows.rbegin() + kConvincing, [&](const SampleRow& row) {
           return row.cells.size() == width && row.values() == width;
         });
}

/// #4,90 is a comment if the other rows start with values.
void drop_comments(std::vector<SampleRow>& rows) {
  const auto is_marked = [](const SampleRow& row) {
    return is_comment(row.cells[0].raw) && !row.cells[0].quoted;
  };
  const auto count = [&](CellType type) {
    return std::ranges::count_if(
        rows, [&](const SampleRow& row) { return row.type(0) == type && !is_marked(row); });
  };
  const auto values = count(CellType::number) + count(CellType::date);
  if (values > 0 && 3 * values >= count(CellType::text)) std::erase_if(rows, is_marked);
}

void find_block(Sample& sample) {
  std::size_t start = 0, weight = 0, most = 0;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const SampleRow &row = sample.rows[i], &first = sample.rows[start];
    if (row.cells.size() != first.cells.size() || (row.values() > 0) != (first.values() > 0))
      std::tie(start, weight) = std::pair(i, 0);
    weight += 1 + 4 * std::min<std::size_t>(row.values(), 2);
    if (weight < most) continue;
    std::tie(sample.block, sample.block_end, most) = std::tuple(start, i + 1, weight);
    sample.width = row.cells.size();
  }
}

}  // namespace

std::size_t SampleRow::count(CellType type) const { return std::ranges::count(types, type); }

std::size_t SampleRow::extent() const {
  std::size_t extent = types.size();
  while (extent > 0 && types[extent - 1] == CellType::blank) --extent;
  return extent;
}

bool Sample::is_plain() const {
  const auto is_as_wide = [&](const SampleRow& row) { return row.cells.size() == width; };
  return rows.size() > 1 && rows[0].count(CellType::text) == width && rows[1].values() > 0 &&
         !rows[1].follows_gap && std::all_of(rows.data(), rows.data() + block_end, is_as_wide);
}

CellType Sampler::type_of(std::string_view text) const {
  if (text.empty()) return CellType::blank;
  if (missing_.has(text)) return CellType::missing;
  if (is_plain_decimal(text, '.') || read_numeral(text)) return CellType::number;
  if (read_date(text, options_.date_format)) return CellType::date;
  return resembles_number(text) ? CellType::number : CellType::text;
}

SampleRow Sampler::split(std::string_view record, Position start, char delimiter) const {
  SampleRow row;
  row.start = start;
  row.next = {past_line_end(text_, record.data() + record.size() - text_.data()),
              start.line + lines_in(record)};
  row.text = record;
  Cells cells(record, delimiter);
  while (!cells.done() && row.cells.size() < kMostColumns) {
    row.cells.push_back(cells.next());
    row.types.push_back(type_of(row.cells.back().bare()));
  }
  if (cells.done()) return row;
  while (!cells.done()) cells.next();
  throw Fault(
      start.line,
      fmt::format("the row has {} columns, and the limit is {}", cells.taken(), kMostColumns),
      fmt::format("keep fewer columns, or name the separator with {}", option::kDelimiter));
}

std::vector<SampleRow> Sampler::take_comments(Position& position, char delimiter) const {
  constexpr std::size_t kMostKept = 20;
  std::deque<std::pair<Position, std::string_view>> lines;
  Position past_hashes = position, past_marks = position;
  std::size_t other_marks = 0;
  for (Position next = position; next.offset < text_.size(); past_marks = next) {
    const std::string_view line = take_line(text_, next);
    if (starts_with_mark(line, delimiter)) {
      lines.emplace_back(past_marks, trimmed(line));
      if (!is_comment(line)) ++other_marks;
    } else if (!is_blank(line, delimiter)) {
      break;
    }
    if (other_marks == 0) past_hashes = next;
    if (other_marks == 0 && lines.size() > kMostKept) lines.pop_front();
  }
  // Marks other than #, such as % and @, may also start a name or a row. They start comments if
  // they are several or stand alone, and the last of their lines is no row.
  position = past_hashes;
  if (other_marks > 0 && !options_.skip && past_marks.offset < text_.size()) {
    const SampleRow last = split(lines.back().second, lines.back().first, delimiter);
    const SampleRow below = split(first_line(text_.substr(past_marks.offset)), {}, delimiter);
    const bool is_row = last.values() > 0 && last.cells.size() == below.cells.size();
    if (!is_row && (lines.size() > 1 || last.cells[0].raw.size() == 1)) position = past_marks;
  }
  std::vector<SampleRow> comments;
  for (auto [start, line] : lines) {
    if (start.offset >= position.offset) break;
    if (line.starts_with('@')) return {};  // Such lines are commands.
    // In "# of rooms" the sign is part of the name.
    if (!line.starts_with("# of "))
      line = trimmed(line.substr(std::min(line.find_first_not_of(line[0]), line.size())));
    const char usual = delimiter == ' ' ? ',' : delimiter;
    comments.push_back(split(line, start, line.find(usual) == line.npos ? ' ' : usual));
  }
  return comments;
}

Sample Sampler::sample(Position start, char delimiter) const {
  Sample sample;
  sample.delimiter = delimiter;
  sample.comments = take_comments(start, delimiter);
  bool follows_gap = false;
  while (start.offset < text_.size() && sample.rows.size() < kSampleRows && !sample.is_certain) {
    std::string_view rest = text_.substr(start.offset);
    const std::string_view line = first_line(rest);
    // Among the rows, a line such as #4,90 may be one of them.
    const bool is_skipped =
        is_comment(line) && (delimiter == ' ' || line.find(delimiter) == line.npos);
    const std::string_view record = is_skipped ? line : take_record(rest, delimiter);
    if (is_skipped || is_blank(record, delimiter)) {
      start = {past_line_end(text_, start.offset + record.size()), start.line + lines_in(record)};
      follows_gap = true;
    } else {
      sample.rows.push_back(split(record, start, delimiter));
      sample.rows.back().follows_gap = std::exchange(follows_gap, false);
      start = sample.rows.back().next;
      sample.is_certain = ends_in_plain_block(sample.rows);
    }
  }
  drop_comments(sample.rows);
  find_block(sample);
  return sample;
}

}  // namespace basisfit
