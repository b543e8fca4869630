#include "table/csv/sniff/sniffer.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "support/text.h"
#include "table/csv/fault.h"
#include "table/csv/sniff/delimiter.h"
#include "table/csv/sniff/file_start.h"
#include "table/csv/sniff/header.h"
#include "table/names.h"

namespace basisfit {
namespace {

/// The ; of Excel's first line, sep=;
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() != 5 || !same_word(line.substr(0, 4), "sep=") || line[4] == '"') return {};
  return line[4];
}

class Sniffer {
 public:
  Sniffer(Source& source, const ReadOptions& options)
      : file_(source.name()),
        options_(options),
        start_(read_file_start(source, options)),
        sampler_(start_.text, options) {}

  std::optional<Dialect> detect() && {
    take_sample();
    if (sample_.rows.empty()) return std::nullopt;
    const TableStart table = find_table_start(sample_, options_);
    const auto rows = std::span(sample_.rows).subspan(table.row);
    body_ = std::span(sample_.rows).subspan(table.data);
    dialect_.delimiter = sample_.delimiter;
    dialect_.data = table.has_header() ? sample_.rows[table.data - 1].next : rows[0].start;

    const std::optional<SampleRow> header =
        table.has_header() ? rows[0] : commented_header(rows[0]);
    tell_of_preamble(std::span(sample_.rows).first(table.row), header.value_or(rows[0]));
    for (std::size_t i = table.row; i < table.data; ++i) {
      const SampleRow& row = sample_.rows[i];
      if (table.is_distinctive) dialect_.header_lines.emplace_back(row.text);
      if (i == table.row) continue;
      tell(dialect_.notes, row,
           fmt::format("skipped {}, as units or a rule under the header", in_quotes(row.text)));
    }
    if (header && !table.has_header()) {
      tell(dialect_.notes, *header, "this comment is the header (--no-header skips it)");
    }
    if (header) {
      take_names(*header);
    } else {
      number_columns(rows[0]);
    }
    return std::move(dialect_);
  }

 private:
  void tell(std::vector<std::string>& messages, const SampleRow& row, std::string_view text) const {
    messages.push_back(fmt::format("{}:{}: {}", file_, row.start.line, text));
  }

  void take_sample() {
    Position second = start_.first;
    const std::optional<char> declared = declared_delimiter(take_line(start_.text, second));
    const std::optional<char> known = options_.delimiter ? options_.delimiter : declared;
    const Position first = declared ? second : start_.first;
    sample_ = known ? sampler_.sample(first, *known) : best_sample(sampler_, first, options_);
  }

  /// Blank lines and # comments need no word, and rows of numbers need a warning.
  void tell_of_preamble(std::span<const SampleRow> preamble, const SampleRow& first) {
    if (preamble.empty()) return;
    const bool has_numbers = std::ranges::any_of(preamble, [](const SampleRow& row) {
      return row.values() > 1 && row.count(CellType::text) == 0;
    });
    (has_numbers ? dialect_.warnings : dialect_.notes)
        .push_back(fmt::format("{}: skipped {} above the table{} (--skip sets how many)", file_,
                               counted(first.start.line - start_.first.line, "line"),
                               has_numbers ? ", with rows of numbers among them" : ""));
  }

  /// The comment just above the first row, if it has one name per column.
  [[nodiscard]] std::optional<SampleRow> commented_header(const SampleRow& first) const {
    if (options_.header == false) return std::nullopt;
    Position above;
    std::string_view line;
    for (Position next = start_.first; next.offset < first.start.offset;) {
      above = next;
      line = trimmed(take_line(start_.text, next));
    }
    if (!is_comment(line) && !line.starts_with('%')) return std::nullopt;
    // In "# of rooms" the sign is part of the name.
    if (!line.starts_with("# of "))
      line.remove_prefix(std::min(line.find_first_not_of(line[0]), line.size()));
    for (const char delimiter : {sample_.delimiter == ' ' ? ',' : sample_.delimiter, ' '}) {
      SampleRow row = sampler_.split(trimmed(line), above, delimiter);
      if (row.cells.size() == first.cells.size() && row.count(CellType::text) > 0) return row;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t body_extent() const {
    std::size_t extent = 0;
    for (const SampleRow& row : body_) extent = std::max(extent, row.extent());
    return extent;
  }

  void number_columns(const SampleRow& first) {
    dialect_.most_cells = std::max(first.cells.size(), sample_.width);
    dialect_.names.resize(std::clamp<std::size_t>(body_extent(), 1, dialect_.most_cells));
    make_distinct(dialect_.names);
    if (options_.header) return;
    tell(dialect_.notes, first,
         "the first row is data, so the columns are col1, col2… (--header makes it their names)");
  }

  /// True if the first cells of the rows at the start of the file are all there, and all differ.
  [[nodiscard]] bool first_cells_are_distinct() const {
    std::unordered_set<std::string_view> seen;
    for (auto rest = std::string_view(start_.text).substr(dialect_.data.offset); !rest.empty();) {
      const std::string_view record = rest.substr(0, first_record_end(rest, dialect_.delimiter));
      rest.remove_prefix(past_line_end(rest, record.size()));
      if (is_blank(record, dialect_.delimiter)) continue;
      const std::string_view label = Cells(record, dialect_.delimiter).next().bare();
      if (label.empty() || !seen.insert(label).second) return false;
    }
    return true;
  }

  /// True if the rows have one cell more than the header, as R's write.table leaves them.
  [[nodiscard]] bool is_one_name_short(const SampleRow& header) const {
    const std::size_t cells = header.cells.size() + 1;
    if (body_.empty() || body_[0].cells.size() != cells || sample_.width != cells) return false;
    if (body_[0].type(1) == CellType::blank && dialect_.delimiter == '\t')
      return false;  // Aligned.
    // Under one name, 1,5 may as well be a decimal comma, and the name may be a title.
    return body_extent() >= cells && (cells > 2 || body_[0].cells[0].quoted);
  }

  void take_names(const SampleRow& header) {
    if (!is_utf8(header.text) || header.text.find('\0') != std::string_view::npos) {
      throw Fault(header.start.line, "the header is not UTF-8 text", kEncodingHint);
    }
    require_aligned_names(header);
    std::vector<std::string>& names = dialect_.names;
    for (const Cell& cell : header.cells) {
      names.push_back(composed(Cell{cell.bare(), cell.quoted}.text()));
    }
    const bool is_short = is_one_name_short(header);
    dialect_.has_header = true;
    dialect_.has_row_labels = (is_short || names[0].empty()) && first_cells_are_distinct();
    if (dialect_.has_row_labels) {
      if (is_short) names.emplace(names.begin());
      if (is_short) warn_of_shifted_names(header);
      const bool name_is_taken = std::ranges::find(names, "row") != names.end();
      names[0] = name_is_taken ? "row_label" : "row";
      tell(dialect_.notes, header,
           fmt::format("the first column has no name, so it holds row labels, called {}",
                       in_quotes(names[0])));
    }
    dialect_.most_cells = std::max(names.size(), body_.empty() ? 0 : body_[0].cells.size());
    const std::size_t extent = body_extent();
    while (names.back().empty() && names.size() > std::max<std::size_t>(extent, 1))
      names.pop_back();
    const bool first_is_unnamed = names[0].empty();
    check_names(header);
    if (first_is_unnamed && std::ranges::any_of(body_, [](const SampleRow& row) {
          return row.type(0) != CellType::blank;
        })) {
      tell(dialect_.notes, header,
           fmt::format("the first column has no name, but its values are not distinct, so it is "
                       "the column {} (--ignore leaves it out)",
                       in_quotes(names[0])));
    }
  }

  /// R quotes its labels; bare numbers may as well be the values of the first name.
  void warn_of_shifted_names(const SampleRow& header) {
    if (body_[0].cells[0].quoted || body_[0].type(0) == CellType::text) return;
    tell(dialect_.warnings, header,
         "the header is one name short, so the names are given to the second column and onwards; "
         "if that is wrong, add the name, or put cells that hold the separator in quotes");
  }

  void require_aligned_names(const SampleRow& header) const {
    if (dialect_.delimiter != ' ' || body_.empty() || header.cells.size() <= body_extent()) return;
    throw Fault(header.start.line,
                fmt::format("the line has {} between spaces, but the rows have {}",
                            counted(header.cells.size(), "name"), counted(body_extent(), "cell")),
                fmt::format("put names that hold spaces in quotes, or skip a title with --skip {}",
                            header.start.line));
  }

  void check_names(const SampleRow& header) {
    if (const auto repeated = make_distinct(dialect_.names); !repeated.empty()) {
      tell(dialect_.warnings, header,
           fmt::format("the header repeats {}; the repeats get _2, _3… after their names",
                       listed(repeated)));
    }
    if (!options_.header && header.count(CellType::number) > 0) {
      tell(dialect_.notes, header,
           "this line is the header, though some names are numbers (--no-header makes it data)");
    }
  }

  const std::string& file_;
  const ReadOptions& options_;
  FileStart start_;
  Sampler sampler_;
  Sample sample_;
  std::span<const SampleRow> body_;  ///< The sample's rows of data.
  Dialect dialect_;
};

}  // namespace

std::optional<Dialect> sniff_dialect(Source& source, const ReadOptions& options) {
  try {
    return Sniffer(source, options).detect();
  } catch (const Fault& fault) {
    throw fault.located(source.name(), 0);
  }
}

}  // namespace basisfit
