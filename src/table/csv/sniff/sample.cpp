#include "table/csv/sniff/sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "support/text.h"
#include "table/csv/fault.h"
#include "table/dates.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

constexpr std::size_t kSampleRows = 100;
/// Of delimiters that fit equally well, the first is least likely to be part of a value.
constexpr std::string_view kDelimiters = "\t;|, ";

std::uint64_t lines_in(std::string_view record) {
  std::uint64_t lines = 1;
  for (std::size_t at = 0; at < record.size(); ++at) {
    if (is_line_end(record[at]) && past_line_end(record, at) == at + 1) ++lines;
  }
  return lines;
}

std::size_t commonest_width(const std::vector<SampleRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t commonest = 1;
  for (const SampleRow& row : rows) {
    const std::size_t width = row.cells.size();
    if (width > 1 && ++counts[width] >= counts[commonest]) commonest = width;
  }
  return commonest;
}

/// True if a cell without letters holds another delimiter, as 5;2 does when 1,5;2,5 is split at
/// commas.
bool has_leftovers(const SampleRow& row) {
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (row.types[i] == CellType::text && !row.cells[i].quoted && !has_letter(row.cells[i].raw) &&
        row.cells[i].raw.find_first_of(kDelimiters) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

/// Two points for each line in a row of the commonest width, or one if the row has leftovers; 0 if
/// it cannot be the delimiter. Lines count, as a wrong delimiter makes rows of a quoted cell's
/// lines.
std::size_t fitness(const Sample& sample) {
  std::size_t points = 0;
  std::size_t regular = 0;
  std::size_t lines = 0;
  std::size_t split = 0;
  std::size_t numbers = 0;
  for (const SampleRow& row : sample.rows) {
    if (row.cells.size() == 1) continue;
    ++split;
    if (row.cells.size() != sample.width) continue;
    ++regular;
    lines += row.lines();
    points += (has_leftovers(row) ? 1 : 2) * row.lines();
    numbers += row.count(CellType::number) + row.count(CellType::missing);
  }
  if (split == 0) return 0;
  // Words above rows that are all as wide outweigh any leftovers.
  const bool all_regular = regular == sample.rows.size();
  if (all_regular && sample.rows[0].is_all_text()) points += lines;
  const bool mostly_split = 2 * split >= sample.rows.size();
  if (sample.delimiter != ' ') return mostly_split || sample.rows[0].cells.size() > 1 ? points : 0;
  // Names and words hold spaces too, so text alone is split only if it is quoted or aligned.
  const std::string_view first = sample.rows[0].text;
  const bool is_set_off =
      first.starts_with('"') || trimmed(first).find("  ") != std::string_view::npos;
  return (is_set_off && all_regular) || (mostly_split && 2 * numbers >= regular) ? points : 0;
}

}  // namespace

std::size_t SampleRow::count(CellType type) const { return std::ranges::count(types, type); }

std::size_t SampleRow::extent() const {
  std::size_t extent = types.size();
  while (extent > 0 && types[extent - 1] == CellType::blank) --extent;
  return extent;
}

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0xc3; });
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') && !same_word(line.substr(0, 4), "#N/A");
}

CellType Sampler::type_of(std::string_view text) const {
  if (text.empty()) return CellType::blank;
  if (missing_.has(text)) return CellType::missing;
  if (read_plain_number(text, '.') || read_numeral(text)) return CellType::number;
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
      "keep fewer columns, or name the separator with --delimiter");
}

Sample Sampler::sample(Position start, char delimiter) const {
  Sample sample;
  sample.delimiter = delimiter;
  bool follows_gap = false;
  while (start.offset < text_.size() && sample.rows.size() < kSampleRows) {
    const std::string_view rest = text_.substr(start.offset);
    const std::string_view line(rest.begin(), std::ranges::find_if(rest, is_line_end));
    const bool is_data_like =
        !sample.rows.empty() && line.find(delimiter) != std::string_view::npos;
    const bool is_skipped = is_comment(line) && !(is_data_like && delimiter != ' ');
    const std::size_t length = is_skipped ? line.size() : first_record_end(rest, delimiter);
    const std::string_view record = length <= rest.size() ? rest.substr(0, length) : line;
    if (is_skipped || is_blank(record, delimiter)) {
      start = {past_line_end(text_, start.offset + record.size()), start.line + lines_in(record)};
      follows_gap = true;
    } else {
      sample.rows.push_back(split(record, start, delimiter));
      sample.rows.back().follows_gap = std::exchange(follows_gap, false);
      start = sample.rows.back().next;
    }
  }
  sample.width = commonest_width(sample.rows);
  return sample;
}

Sample Sampler::detect(Position start) const {
  const std::string_view rest = text_.substr(start.offset);
  const bool commas_are_decimal = options_.decimal == ',' && rest.find('"') == std::string::npos;
  Sample best;
  std::size_t best_points = 0;
  for (const char delimiter : kDelimiters) {
    if (rest.find(delimiter) == std::string::npos || (delimiter == ',' && commas_are_decimal)) {
      continue;
    }
    Sample candidate = sample(start, delimiter);
    const std::size_t points = fitness(candidate);
    if (points <= best_points) continue;
    best = std::move(candidate);
    best_points = points;
  }
  if (best_points > 0) return best;
  best = sample(start, commas_are_decimal ? ';' : ',');
  best.width = 1;
  return best;
}

}  // namespace basisfit
