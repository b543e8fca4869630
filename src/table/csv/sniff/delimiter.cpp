#include "table/csv/sniff/delimiter.h"

#include <span>
#include <utility>

#include "support/text.h"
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

/// Two points for each line in a row of the table's width, or one if the row has leftovers; 0 if it
/// cannot be the delimiter. Lines count, as a wrong delimiter makes rows of a quoted cell's lines.
std::size_t fitness(const Sample& sample, const ReadOptions& options) {
  constexpr std::size_t kShortestUnderPreamble = 4;
  if (sample.width == 1) return 0;
  const auto table = std::span(sample.rows).subspan(find_table_start(sample, options).row);
  std::size_t points = 0;
  std::size_t regular = 0;
  std::size_t lines = 0;
  std::size_t split = 0;
  std::size_t numbers = 0;
  for (const SampleRow& row : table) {
    if (row.cells.size() > 1) ++split;
    if (row.cells.size() != sample.width) continue;
    ++regular;
    lines += row.lines();
    points += (has_leftovers(row) ? 1 : 2) * row.lines();
    numbers += row.count(CellType::number) + row.count(CellType::missing);
  }
  // A spreadsheet pads its titles with delimiters.
  for (const SampleRow& row : std::span(sample.rows).first(sample.rows.size() - table.size())) {
    if (row.cells.size() == sample.width && row.filled() == 1) points += 2;
  }
  // Words above rows that are all as wide outweigh any leftovers.
  const bool all_regular = regular == sample.rows.size();
  if (all_regular && table[0].is_all_text() && !has_leftovers(table[0])) points += lines;
  const bool mostly_split =
      2 * split >= (split >= kShortestUnderPreamble ? table.size() : sample.rows.size());
  if (sample.delimiter != ' ') return mostly_split || sample.rows[0].cells.size() > 1 ? points : 0;
  // Names and words hold spaces too, so text alone is split only if it is quoted or aligned.
  const std::string_view first = table[0].text;
  const bool is_set_off =
      first.starts_with('"') || trimmed(first).find("  ") != std::string_view::npos;
  return (is_set_off && all_regular) || (mostly_split && 2 * numbers >= regular) ? points : 0;
}

}  // namespace

Sample best_sample(const Sampler& sampler, Position start, const ReadOptions& options) {
  const std::string_view text = sampler.text().substr(start.offset);
  const bool commas_are_decimal = options.decimal == ',' && text.find('"') == text.npos;
  Sample best;
  std::size_t best_points = 0;
  for (const char delimiter : kDelimiters) {
    if (text.find(delimiter) == text.npos || (delimiter == ',' && commas_are_decimal)) continue;
    Sample candidate = sampler.sample(start, delimiter);
    const std::size_t points = fitness(candidate, options);
    if (points > 0 && candidate.is_certain) return candidate;
    if (points <= best_points) continue;
    best = std::move(candidate);
    best_points = points;
  }
  if (best_points > 0) return best;
  best = sampler.sample(start, commas_are_decimal ? ';' : ',');
  best.width = 1;
  return best;
}

}  // namespace basisfit
