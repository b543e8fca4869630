#include "table/csv/sniff/delimiter.h"

#include <tuple>
#include <utility>

#include "table/csv/sniff/header.h"

namespace basisfit {
namespace {

/// Of delimiters that fit equally well, the first is least likely to be part of a value.
constexpr std::string_view kDelimiters = "\t;|, ";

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

/// A point for each line in a row of the table's width, and one more if splitting it gives values
/// and no leftovers. Words hold spaces too, so between spaces and in one column only values count.
std::size_t regularity(const Sample& sample) {
  const bool needs_values = sample.delimiter == ' ' || sample.width == 1;
  std::size_t points = 0;
  for (const SampleRow& row : sample.rows) {
    if (row.cells.size() != sample.width || (needs_values && row.values() == 0)) continue;
    const bool is_neat = sample.width > 1 && row.values() > 0 && !has_leftovers(row);
    if (!is_comment(row.text) || points == 0)
      points += (is_neat ? 2 : 1) * (row.next.line - row.start.line);
  }
  return points;
}

}  // namespace

Sample best_sample(const Sampler& sampler, Position start, const ReadOptions& options) {
  const std::string_view text = sampler.text().substr(start.offset);
  const bool commas_are_decimal = options.decimal == ',' && text.find('"') == text.npos;
  const char usual = commas_are_decimal ? ';' : ',';
  std::optional<Sample> best;
  std::tuple<std::size_t, bool, std::size_t> best_rank;
  for (const char delimiter : kDelimiters) {
    if (delimiter != usual && (delimiter == ',' || text.find(delimiter) == text.npos)) continue;
    Sample sample = sampler.sample(start, delimiter);
    if (sample.rows.empty()) return sample;
    const std::size_t named = options.wanted.empty() ? 0 : find_table_start(sample, options).named;
    const std::size_t points = regularity(sample);
    const std::tuple rank(named, points > 0 && sample.is_plain(), points);
    if (sample.is_certain && (named > 0 || options.wanted.empty())) return sample;
    // With no sign of any other, a table has one column.
    if (best && (rank < best_rank ||
                 (rank == best_rank && (delimiter != usual || (points > 0 && best->width > 1)))))
      continue;
    best = std::move(sample);
    best_rank = rank;
  }
  return std::move(best).value();
}

}  // namespace basisfit
