#include "table/csv/block_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include <numeric>
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kMissingValue = std::numeric_limits<double>::quiet_NaN();

bool reads_text(const ColumnReader& reader) { return reader.field().is_text(); }

/// Labels such as @ann and *new are common, and comments that start so are not.
bool starts_like_comment(std::string_view record, char delimiter) {
  record = Cells(record, delimiter).rest();
  return starts_with_mark(record, delimiter) &&
         (record.starts_with("//") || record.find_first_of("@*/") != 0);
}

}  // namespace

BlockBuilder::BlockBuilder(const CsvFile& file, std::span<const ColumnReader> readers,
                           const RowFilter& filter, std::string_view chunk)
    : file_(file), dialect_(file.dialect()), readers_(readers), filter_(filter), chunk_(chunk) {
  for (const auto* range : {"09", "--", "az", "AZ"})
    std::fill(&usual_starts_[range[0]], &usual_starts_[range[1] + 1], true);
  usual_starts_[static_cast<unsigned char>(dialect_.delimiter)] = false;
  block_.width = readers.size();
  block_.file = file.name();
  if (std::ranges::any_of(readers, reads_text)) block_.texts.resize(block_.width);
  levels_.resize(block_.texts.size());
  for (std::size_t field = 0; field < levels_.size(); ++field) {
    if (const KnownLevels* known = readers[field].spelling().known)
      levels_[field].known = known->latest();
  }
}

void BlockBuilder::reserve(std::size_t rows) {
  block_.values.resize(rows * block_.width + CellIndex::kMostLanes);
  block_.line_offsets.reserve(rows);
}

void BlockBuilder::grow() {
  const std::size_t expected = chunk_.size() / std::max(record_.size() + 1, dialect_.names.size());
  reserve(std::max(expected + expected / 8, rows() * 3 / 2) + 1);
}

std::size_t BlockBuilder::start_usual_rows(const CellIndex& index, std::uint32_t first,
                                           std::span<const std::uint32_t*> bounds) {
  const std::size_t names = dialect_.names.size(),
                    most = std::min(bounds.size(), index.lines() - first);
  std::size_t count = 0;
  for (; count < most; ++count) {
    const IndexedRecord record = index.record(first + count);
    if (record.cells != names || !starts_as_usual(record.text())) break;
    bounds[count] = record.bounds;
  }
  std::vector<std::uint32_t>& lines = block_.line_offsets;
  lines.resize(lines.size() + count);
  std::iota(lines.end() - static_cast<std::ptrdiff_t>(count), lines.end(), first);
  if (lacks_room()) grow();
  return count;
}

/// Also notes what the user may need to hear of the record.
bool BlockBuilder::is_row() {
  if (file_.repeats_header(record_)) {
    if (!parsed_.first_repeated_header) parsed_.first_repeated_header = line_;
    return false;
  }
  // In a table of one column, "" is how a missing value is written.
  if (is_blank(record_, dialect_.delimiter) && (dialect_.most_cells > 1 || record_ != "\"\"")) {
    if (!parsed_.first_blank_line) parsed_.first_blank_line = line_;
    return false;
  }
  if (file_.is_comment_row(record_)) {
    if (parsed_.comments++ == 0) parsed_.first_comment_line = line_;
    return false;
  }
  if (starts_like_comment(record_, dialect_.delimiter) && parsed_.marked_rows++ == 0) {
    parsed_.first_marked_line = line_;
    parsed_.first_mark = trimmed(record_)[0];
  }
  return true;
}

bool BlockBuilder::meets_conditions(const IndexedRecord* indexed) {
  const RowFilter::Verdict verdict = filter_.judge(record_, indexed, line_);
  if (verdict == RowFilter::Verdict::meets) return true;
  // In a row that is too long, the cell may be another column's.
  if (indexed == nullptr || indexed->cells != dialect_.names.size())
    check_length(Cells(record_, dialect_.delimiter));
  ++parsed_.unmet_rows;
  if (verdict == RowFilter::Verdict::lacks_value) ++parsed_.undecided_rows;
  return false;
}

double BlockBuilder::read_cell(const Cell& cell, std::size_t field) {
  const ColumnReader& reader = readers_[field];
  const Reading reading = reader.field().reading;
  if (double value = 0; reading == Reading::category)
    return levels_[field].find(cell, value) ? value : level_of(cell, field);
  if (reading == Reading::verbatim) {
    const std::size_t place = block_.verbatim.size();
    block_.verbatim.append(checked(cell.text(), field)).push_back('\0');
    return double(place);
  }
  try {
    return reader.value(cell.bare(), line_);
  } catch (const Fault&) {
    // In a row that is too long, the cell is only the symptom.
    check_length(Cells(record_, dialect_.delimiter));
    throw;
  }
}

double BlockBuilder::level_of(const Cell& cell, std::size_t field) {
  const Cell bare{cell.bare(), cell.quoted};
  if (file_.missing().has_as_text(bare.raw)) return kMissingValue;
  Levels& levels = levels_[field];
  const auto is_plain = [](unsigned char byte) { return byte < 0x80 && byte != '"'; };
  if (std::ranges::all_of(bare.raw, is_plain)) return levels.texts.add(bare.raw);
  const std::string text = checked(composed(bare.text()), field);
  levels.has_quote = levels.has_quote || text.find('"') != text.npos;
  return levels.texts.add(text);
}

std::string BlockBuilder::checked(std::string text, std::size_t field) const {
  if (is_utf8(text)) return text;
  throw readers_[field].fault(text, line_, "is not UTF-8 text", encoding_hint());
}

void BlockBuilder::check_length(Cells cells) {
  const std::size_t names = dialect_.names.size();
  while (!cells.done()) {
    const Cell cell = cells.next();
    if (cells.taken() > (cell.raw.empty() ? dialect_.most_cells : names)) refuse_long_row(cells);
  }
  if (cells.taken() < names && !parsed_.first_short_row) {
    parsed_.first_short_row = {line_, cells.taken()};
  }
}

void BlockBuilder::refuse_long_row(Cells cells) const {
  const std::size_t names = dialect_.names.size();
  while (!cells.done()) cells.next();
  const std::string hint =
      starts_with_mark(record_, dialect_.delimiter)
          ? comment_hint(record_)
          : fmt::format(
                "put cells that hold the separator in quotes; if the separator or the header was "
                "mistaken, use {}, or {} with {}; for a footer, {}",
                option::kDelimiter, option::kSkip, option::kNoHeader, option::kSkipFooter);
  throw Fault(line_,
              fmt::format("the row has {}, but {}", counted(cells.taken(), "cell"),
                          dialect_.has_header ? "the header has " + counted(names, "name")
                                              : "the table has " + counted(names, "column")),
              hint);
}

ParsedChunk BlockBuilder::finish(std::uint32_t lines) && {
  block_.values.resize(block_.rows() * block_.width);
  parsed_.lines = lines;
  for (std::size_t field = 0; field < levels_.size(); ++field) {
    const ColumnReader& reader = readers_[field];
    if (reader.field().reading != Reading::category) continue;
    Texts texts = std::move(levels_[field].texts).texts();
    if (const CaseSpellings* cases = reader.spelling().cases)
      cases->apply(texts, std::string(reader.name()));
    block_.texts[field] = std::make_shared<const Texts>(std::move(texts));
  }
  return std::move(parsed_);
}

}  // namespace basisfit
