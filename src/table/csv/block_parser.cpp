#include "table/csv/block_parser.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "table/csv/records.h"
#include "table/csv/regular_rows.h"

namespace basisfit {
namespace {

/// Parses cells into `values` for as long as they are plain finite numbers, and returns how many.
/// Parsing a number finds the end of its cell as well.
[[gnu::flatten, gnu::noinline]] std::size_t take_numbers(Cells& cells, char delimiter, char decimal,
                                                         std::span<double> values) {
  constexpr auto kInfinity = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const char* at = cells.rest().data();
  const char* const end = at + cells.rest().size();
  const char* last_stop = nullptr;
  std::size_t count = 0;
  while (at != end && count < values.size()) {
    // The sign cannot be predicted, so it is applied without a branch.
    const std::uint64_t negative = *at == '-' ? 1 : 0;
    double size = std::numeric_limits<double>::quiet_NaN();
    const char* const stop = fast_float::from_chars_advanced(at + negative, end, size, options).ptr;
    // As bits, both NaN and the negative number after a second minus lie above infinity.
    const auto bits = std::bit_cast<std::uint64_t>(size);
    if (bits >= kInfinity || (stop != end && *stop != delimiter)) break;
    values[count++] = std::bit_cast<double>(bits | negative << 63);
    last_stop = stop;
    at = stop == end ? end : stop + 1;
  }
  if (count > 0) cells.take(count, last_stop);
  return count;
}

/// True if the record has a cell for each name, and beyond them only what may be bare separators.
bool is_regular(const IndexedRecord& record, const Dialect& dialect) {
  const std::size_t names = dialect.names.size();
  return record.cells >= names && record.cells <= dialect.most_cells &&
         record.bounds[record.cells] - record.bounds[names] == record.cells - names;
}

}  // namespace

BlockParser::BlockParser(const CsvFile& file, std::vector<ColumnReader> readers, RowFilter filter)
    : file_(&file), readers_(std::move(readers)), filter_(std::move(filter)) {
  std::vector<std::size_t> uses(file.dialect().names.size());
  for (std::uint32_t field = 0; field < readers_.size(); ++field) {
    const auto column = static_cast<std::uint32_t>(readers_[field].field().column);
    // With a mark that no number has, the quick ways take only whole numbers.
    const ColumnSpelling& spelling = readers_[field].spelling();
    steps_.push_back({column, field, 0, spelling.doubts_points ? '\x7f' : spelling.decimal,
                      readers_[field].field().reading == Reading::category});
    ++uses[column];
  }
  std::ranges::sort(steps_, {},
                    [](const FieldStep& step) { return std::pair(step.column, step.field); });
  FieldStep next{};
  for (auto step = steps_.rbegin(); step != steps_.rend(); next = *step++) {
    const ColumnReader& reader = readers_[step->field];
    const bool is_bare = reader.field().reading == Reading::number &&
                         reader.spelling().unit_sign.value_or("").empty() &&
                         step->decimal != file.dialect().delimiter && uses[step->column] == 1;
    const bool goes_on = next.column == step->column + 1 && next.field == step->field + 1 &&
                         next.decimal == step->decimal;
    if (is_bare) step->run = 1 + (goes_on ? next.run : 0);
  }
}

ParsedChunk BlockParser::parse(std::string_view chunk) const {
  BlockBuilder builder(*file_, readers_, filter_, chunk);
  Records records(chunk, file_->dialect().delimiter);
  while (records.next()) {
    if (builder.start_row(records.text(), records.line())) read_row(records.text(), builder);
  }
  return std::move(builder).finish(records.lines_read());
}

// If anything is amiss, the plain way finds what comes first.
ParsedChunk BlockParser::parse(std::string_view chunk, const CellIndex& index) const {
  try {
    return parse_by_fields(chunk, index);
  } catch (const Fault&) {
    return parse(chunk);
  } catch (const NeedsWholeFile&) {
    return parse(chunk);
  }
}

ParsedChunk BlockParser::parse_by_fields(std::string_view chunk, const CellIndex& index) const {
  const Dialect& dialect = file_->dialect();
  BlockBuilder builder(*file_, readers_, filter_, chunk);
  RegularRows regular(chunk.data(), index.lines(), steps_, file_->missing(), builder);
  // Blank lines are no rows, and there may be any number of them.
  builder.reserve(std::min(index.lines(), chunk.size() / dialect.names.size()));
  for (std::uint32_t line = 0; line < index.lines(); ++line) {
    if (const std::size_t usual = filter_.is_empty() ? regular.add_usual(index, line) : 0) {
      line += usual - 1;
      continue;
    }
    const IndexedRecord record = index.record(line);
    if (!builder.start_row(record.text(), line, &record)) continue;
    if (is_regular(record, dialect)) {
      regular.add(record);
    } else {
      regular.read();
      read_row(record.text(), builder);
    }
  }
  regular.read();
  return std::move(builder).finish(std::uint32_t(index.lines()));
}

void BlockParser::read_row(std::string_view record, BlockBuilder& builder) const {
  double* const row = builder.row(builder.rows() - 1);
  const char delimiter = file_->dialect().delimiter;
  Cells cells(record, delimiter);
  Cell cell;
  bool complete = true;
  for (auto step = steps_.begin(); step != steps_.end();) {
    while (cells.taken() < step->column && !cells.done()) cells.next();
    const std::span run(row + step->field, step->run);
    if (const std::size_t count =
            run.empty() ? 0 : take_numbers(cells, delimiter, step->decimal, run)) {
      if (file_->missing().erase_numbers(run.first(count))) complete = false;
      step += std::ptrdiff_t(count);
      continue;
    }
    if (cells.taken() <= step->column) cell = cells.next();
    row[step->field] = builder.read_cell(cell, step->field);
    if (std::isnan(row[step->field])) complete = false;
    ++step;
  }
  if (!complete) builder.mark_incomplete(builder.rows() - 1);
  builder.check_length(cells);
}

}  // namespace basisfit
