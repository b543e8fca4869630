#include "table/csv/block_parser.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <unordered_map>
#include <utility>

#include "support/machine.h"
#include "support/text.h"
#include "table/csv/cells.h"
#include "table/csv/records.h"

namespace basisfit {
namespace {

constexpr double kMissingValue = std::numeric_limits<double>::quiet_NaN();

bool is_text(Reading reading) {
  return reading == Reading::category || reading == Reading::verbatim;
}

/// Parses cells into `values` for as long as they are plain finite numbers, and returns how many.
/// Most of the time of reading goes here. Parsing a number finds the end of its cell as well.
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
    double size = kMissingValue;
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

/// True if one of the first cells of the record says "Total", and no other record does.
bool is_labelled_total(std::string_view record, std::string_view chunk, char delimiter) {
  for (Cells cells(record, delimiter); !cells.done() && cells.taken() < 3;) {
    const std::string_view text = cells.next().bare();
    if (is_total_label(text)) return chunk.find(text) == chunk.rfind(text);
  }
  return false;
}

}  // namespace

/// The parsing of one chunk.
class BlockParser::Rows {
 public:
  Rows(const BlockParser& parser, std::string_view chunk)
      : parser_(parser),
        dialect_(parser.file_->dialect()),
        missing_(parser.file_->missing()),
        chunk_(chunk),
        records_(chunk, dialect_.delimiter) {
    block_.width = parser.fields_.size();
    block_.file = parser.file_->name();
    if (parser.has_text_) block_.texts.resize(block_.width);
  }

  ParsedChunk parse() && {
    while (records_.next()) {
      if (admit_record()) read_row(add_row());
    }
    block_.values.resize(block_.rows() * block_.width);
    parsed_.lines = records_.lines_read();
    parsed_.totals = TotalsCheck(block_, parser_.fields_, first_labelled_total());
    return std::move(parsed_);
  }

 private:
  /// Numbers the distinct values of a category in one block.
  struct Levels {
    std::unordered_map<std::string_view, double> by_cell;
    std::unordered_map<std::string, double> by_text;
  };

  /// True if the record is a row. Notes what the user may need to hear of it.
  bool admit_record() {
    const std::string_view record = records_.text();
    const bool starts_as_number = !record.empty() && record[0] >= '-' && record[0] <= '9' &&
                                  record[0] != '/' && record[0] != dialect_.delimiter;
    // In a table of one column, "" is how a missing value is written.
    if (!starts_as_number && is_blank(record, dialect_.delimiter) &&
        (dialect_.most_cells > 1 || record != "\"\"")) {
      if (!parsed_.first_blank_line) parsed_.first_blank_line = records_.line();
      return false;
    }
    if (parser_.file_->repeats_header(record)) {
      if (!parsed_.first_repeated_header) parsed_.first_repeated_header = records_.line();
      return false;
    }
    if (!starts_as_number && starts_with_mark(record, dialect_.delimiter) &&
        parsed_.marked_rows++ == 0) {
      parsed_.first_marked_line = records_.line();
      parsed_.first_mark = trimmed(record)[0];
    }
    return true;
  }

  [[nodiscard]] std::optional<std::size_t> first_labelled_total() const {
    const std::size_t rows = block_.rows();
    for (std::size_t row = rows - std::min(rows, last_records_.size()); row < rows; ++row) {
      const std::string_view record = last_records_[row % last_records_.size()];
      if (is_labelled_total(record, chunk_, dialect_.delimiter)) return row;
    }
    return std::nullopt;
  }

  double* add_row() {
    const std::size_t start = block_.rows() * block_.width;
    if (start + block_.width > block_.values.size()) make_room();
    last_records_[block_.rows() % last_records_.size()] = records_.text();
    block_.line_offsets.push_back(records_.line());
    return block_.values.data() + start;
  }

  void make_room() {
    constexpr std::size_t kHarmlessValues = 1 << 22;
    const std::size_t row_bytes = std::max(records_.text().size() + 1, dialect_.names.size());
    const std::size_t expected = chunk_.size() / row_bytes;
    const std::size_t rows = std::max(expected + expected / 8, block_.rows() * 3 / 2) + 1;
    if (rows * block_.width > kHarmlessValues) {
      require_memory(double(rows * block_.width * sizeof(double)),
                     fmt::format("a block of {} from {}", counted(rows, "row"), block_.file),
                     "use fewer columns");
    }
    block_.values.resize(rows * block_.width);
    block_.line_offsets.reserve(rows);
  }

  void read_row(double* row) {
    Cells cells(records_.text(), dialect_.delimiter);
    Cell cell;
    bool complete = true;
    for (auto step = parser_.steps_.begin(); step != parser_.steps_.end();) {
      while (cells.taken() < step->column && !cells.done()) cells.next();
      const std::span run(row + step->field, step->run);
      if (const std::size_t count =
              run.empty() ? 0 : take_numbers(cells, dialect_.delimiter, step->decimal, run)) {
        if (missing_.erase_numbers(run.first(count))) complete = false;
        step += std::ptrdiff_t(count);
        continue;
      }
      if (cells.taken() <= step->column) cell = cells.next();
      row[step->field] = read_cell(cell, step->field);
      if (std::isnan(row[step->field])) complete = false;
      ++step;
    }
    if (!complete) block_.incomplete.push_back(static_cast<std::uint32_t>(block_.rows() - 1));
    check_length(cells);
  }

  double read_cell(const Cell& cell, std::size_t field) {
    const Reading reading = parser_.fields_[field].reading;
    if (reading == Reading::verbatim) return add_text(cell.text(), field);
    const std::string_view text = cell.bare();
    if (reading == Reading::category) {
      return missing_.has_as_text(text) ? kMissingValue : level_of({text, cell.quoted}, field);
    }
    if (missing_.has(text)) return kMissingValue;
    try {
      const ColumnReader& reader = parser_.readers_[field];
      return reading == Reading::number ? reader.number(text, records_.line())
                                        : reader.date(text, records_.line());
    } catch (const Fault&) {
      // In a row that is too long, the cell is only the symptom.
      check_length(Cells(records_.text(), dialect_.delimiter));
      throw;
    }
  }

  double level_of(const Cell& cell, std::size_t field) {
    levels_.resize(block_.width);
    Levels& levels = levels_[field];
    const auto [known, is_new_cell] = levels.by_cell.try_emplace(cell.raw);
    if (!is_new_cell) return known->second;
    const auto [level, is_new_text] = levels.by_text.try_emplace(composed(cell.text()));
    if (is_new_text) level->second = add_text(level->first, field);
    return known->second = level->second;
  }

  double add_text(std::string text, std::size_t field) {
    if (!is_utf8(text)) {
      throw parser_.readers_[field].fault(text, records_.line(), "is not UTF-8 text",
                                          kEncodingHint);
    }
    block_.texts[field].push_back(std::move(text));
    return double(block_.texts[field].size() - 1);
  }

  /// Counts the cells that are left.
  void check_length(Cells cells) {
    const std::size_t names = dialect_.names.size();
    while (!cells.done()) {
      const Cell cell = cells.next();
      if (cells.taken() > (cell.raw.empty() ? dialect_.most_cells : names)) refuse_long_row(cells);
    }
    if (cells.taken() < names && !parsed_.first_short_row) {
      parsed_.first_short_row = {records_.line(), cells.taken()};
    }
  }

  [[noreturn]] void refuse_long_row(Cells cells) const {
    const std::size_t names = dialect_.names.size();
    while (!cells.done()) cells.next();
    const std::string hint =
        starts_with_mark(records_.text(), dialect_.delimiter)
            ? comment_hint(records_.text())
            : "put cells that hold the separator in quotes; if the separator or the header was "
              "mistaken, use --delimiter, or --skip with --no-header; for a footer, --skip-footer";
    throw Fault(records_.line(),
                fmt::format("the row has {}, but {}", counted(cells.taken(), "cell"),
                            dialect_.has_header ? "the header has " + counted(names, "name")
                                                : "the table has " + counted(names, "column")),
                hint);
  }

  const BlockParser& parser_;
  const Dialect& dialect_;
  const MissingWords& missing_;
  std::string_view chunk_;
  Records records_;
  ParsedChunk parsed_;
  Block& block_ = parsed_.block;
  std::array<std::string_view, TotalsCheck::kLastRows> last_records_;  ///< A ring.
  std::vector<Levels> levels_;                                         ///< Per field.
};

BlockParser::BlockParser(const CsvFile& file, std::vector<ColumnReader> readers)
    : file_(&file), readers_(std::move(readers)) {
  for (const ColumnReader& reader : readers_) fields_.push_back(reader.field());
  has_text_ = std::ranges::any_of(fields_, is_text, &Field::reading);
  plan_steps();
}

void BlockParser::plan_steps() {
  std::vector<std::size_t> uses(file_->dialect().names.size());
  for (std::uint32_t field = 0; field < fields_.size(); ++field) {
    const auto column = static_cast<std::uint32_t>(fields_[field].column);
    steps_.push_back({column, field, 0, readers_[field].spelling().decimal});
    ++uses[column];
  }
  std::ranges::sort(steps_, {},
                    [](const Step& step) { return std::pair(step.column, step.field); });
  Step next{};
  for (auto step = steps_.rbegin(); step != steps_.rend(); next = *step++) {
    const bool is_plain = fields_[step->field].reading == Reading::number &&
                          readers_[step->field].spelling().unit_sign.value_or("").empty() &&
                          step->decimal != file_->dialect().delimiter && uses[step->column] == 1;
    const bool goes_on = next.column == step->column + 1 && next.field == step->field + 1 &&
                         next.decimal == step->decimal;
    if (is_plain) step->run = 1 + (goes_on ? next.run : 0);
  }
}

ParsedChunk BlockParser::parse(std::string_view chunk) const { return Rows(*this, chunk).parse(); }

}  // namespace basisfit
