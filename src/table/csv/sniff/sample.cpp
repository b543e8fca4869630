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

std::uint64_t lines_in(std::string_view record) {
  std::uint64_t lines = 1;
  for (std::size_t at = 0; at < record.size(); ++at) {
    if (is_line_end(record[at]) && past_line_end(record, at) == at + 1) ++lines;
  }
  return lines;
}

/// True if the last rows are so many, so alike and so full of values that they must be the data.
bool ends_in_plain_block(const std::vector<SampleRow>& rows) {
  constexpr std::size_t kConvincing = 24;
  const std::size_t width = rows.back().cells.size();
  return width > 1 && rows.size() >= kConvincing &&
         std::all_of(rows.rbegin(), rows.rbegin() + kConvincing, [&](const SampleRow& row) {
           return row.cells.size() == width && row.values() == width;
         });
}

/// True if `row` goes on as `above` did: as wide, and not with the first numbers after words.
bool continues(const SampleRow& above, const SampleRow& row) {
  const bool follows_words =
      above.values() == 0 || (above.type(0) == CellType::text && row.type(0) != CellType::text);
  return row.cells.size() == above.cells.size() &&
         !(follows_words && row.values() > above.values());
}

/// Finds the block of data. Rows with numbers count the most towards its width, and those further
/// down count more than those that may be a preamble.
void find_block(Sample& sample) {
  struct Run {
    std::size_t weight = 0;
    std::size_t start = 0;
  };
  std::map<std::size_t, std::size_t> weight_by_width;
  std::map<std::size_t, Run> best_by_width;
  Run run;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const SampleRow& row = sample.rows[i];
    const std::size_t width = row.cells.size();
    const std::size_t weight =
        (1 + 4 * std::min<std::size_t>(row.values(), 2)) * (2 * i < sample.rows.size() ? 1 : 2);
    if (i > 0 && !continues(sample.rows[i - 1], row)) run = {.start = i};
    run.weight += weight;
    if (run.weight >= best_by_width[width].weight) best_by_width[width] = run;
    if (width == 1) continue;
    weight_by_width[width] += weight;
    if (weight_by_width[width] >= weight_by_width[sample.width]) sample.width = width;
  }
  sample.block = best_by_width[sample.width].start;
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
      "keep fewer columns, or name the separator with --delimiter");
}

Sample Sampler::sample(Position start, char delimiter) const {
  Sample sample;
  sample.delimiter = delimiter;
  bool follows_gap = false;
  while (start.offset < text_.size() && sample.rows.size() < kSampleRows && !sample.is_certain) {
    const std::string_view rest = text_.substr(start.offset);
    const std::string_view line = first_line(rest);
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
      sample.is_certain = ends_in_plain_block(sample.rows);
    }
  }
  find_block(sample);
  return sample;
}

}  // namespace basisfit
