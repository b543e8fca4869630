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
    refuse_doubtful(table);
    const SampleRow& top = sample_.rows[table.top];
    body_ = std::span(sample_.rows).subspan(table.data);
    dialect_.delimiter = sample_.delimiter;
    dialect_.data = table.data > table.top ? sample_.rows[table.data - 1].next : top.start;
    dialect_.starts_with_values = table.starts_with_values;
    if (table.lower_names != nullptr) dialect_.lower_names_line = table.lower_names->start.line;
    if (table.top > 0) {
      dialect_.notes.push_back(
          fmt::format("{}: skipped {} above the table ({} sets how many)", file_,
                      counted(top.start.line - start_.first.line, "line"), option::kSkip));
    }
    for (const SampleRow& row : std::span(sample_.rows).first(table.data).subspan(table.top)) {
      if (table.is_distinctive) dialect_.header_lines.emplace_back(row.text);
      if (&row == table.header) continue;
      tell(dialect_.notes, row,
           fmt::format("skipped {}, as units or a rule under the header", in_quotes(row.text)));
    }
    if (table.header == nullptr) {
      number_columns(top);
    } else {
      if (table.header != &top)
        tell(dialect_.notes, *table.header,
             fmt::format("this comment is the header ({} skips it)", option::kNoHeader));
      take_names(*table.header);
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

  void refuse_doubtful(const TableStart& table) const {
    const std::uint64_t line = sample_.rows[table.top].start.line;
    if (table.doubt == TableStart::Doubt::numbered_names) {
      throw Fault(line, "the numbers of this line, in even steps, may be names or data",
                  fmt::format("say which with {} or {}", option::kHeader, option::kNoHeader));
    }
    if (table.doubt == TableStart::Doubt::rows_above) {
      throw Fault(line, "a table seems to start here, but there are rows of data above it",
                  fmt::format("leave them out with {} {}, or read from the top with {} 0",
                              option::kSkip, line - 1, option::kSkip));
    }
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
         fmt::format(
             "the first row is data, so the columns are col1, col2… ({} makes it their names)",
             option::kHeader));
  }

  /// The cells of a column at the start of the file, if they are all there and all differ.
  [[nodiscard]] std::optional<std::vector<std::string_view>> distinct_cells(
      std::size_t column) const {
    std::vector<std::string_view> labels;
    std::unordered_set<std::string_view> seen;
    for (auto rest = std::string_view(start_.text).substr(dialect_.data.offset); !rest.empty();) {
      const std::string_view record = take_record(rest, dialect_.delimiter);
      if (is_blank(record, dialect_.delimiter) ||
          std::ranges::count(dialect_.header_lines, record) > 0)
        continue;
      labels.push_back(cell_at(record, column, dialect_.delimiter).bare());
      if (labels.back().empty() || !seen.insert(labels.back()).second) return {};
    }
    return labels;
  }

  /// True if the column's whole numbers could number the rows: they leave few gaps, or else they
  /// differ, which is enough if `may_skip`. A few words among them may be a footer.
  [[nodiscard]] bool counts_rows(std::size_t column, bool may_skip) const {
    const std::vector<std::string_view> cells =
        distinct_cells(column).value_or(std::vector<std::string_view>());
    std::vector<double> numbers;
    for (const std::string_view cell : cells) {
      if (cell.find_first_not_of("0123456789") == cell.npos)
        numbers.push_back(typed_number(cell).value_or(0));
    }
    if (4 * numbers.size() <= 3 * cells.size()) return false;
    const auto [least, most] = std::ranges::minmax(numbers);
    return may_skip || most - least < 2 * double(numbers.size());
  }

  /// Beside a single other column, a counter is meant as the input.
  void find_named_counters() {
    for (std::size_t column = 0; column < dialect_.names.size() && dialect_.names.size() > 2;
         ++column) {
      const std::string_view name = dialect_.names[column];
      const bool is_label =
          same_word(name, "id") || same_word(name, "rownames") || name.starts_with("Unnamed: 0");
      const bool may_be_label = same_word(name, "index") || same_word(name, "row");
      if ((is_label || may_be_label) && std::ranges::count(dialect_.row_labels, column) == 0 &&
          counts_rows(column, is_label))
        dialect_.row_labels.push_back(column);
    }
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
      throw Fault(header.start.line, "the header is not UTF-8 text", encoding_hint());
    }
    require_aligned_names(header);
    std::vector<std::string>& names = dialect_.names;
    for (const Cell& cell : header.cells) {
      names.push_back(composed(Cell{cell.bare(), cell.quoted}.text()));
    }
    const bool is_short = is_one_name_short(header);
    dialect_.has_header = true;
    if ((is_short || names[0].empty()) && distinct_cells(0)) {
      if (is_short) require_labels(header);
      if (is_short) names.emplace(names.begin());
      dialect_.row_labels = {0};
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
    find_named_counters();
    if (first_is_unnamed && std::ranges::any_of(body_, [](const SampleRow& row) {
          return row.type(0) != CellType::blank;
        })) {
      tell(dialect_.notes, header,
           fmt::format("the first column has no name, but its values are not distinct, so it is "
                       "the column {} ({} leaves it out)",
                       in_quotes(names[0]), option::kIgnore));
    }
  }

  /// R quotes its labels or counts them. Other numbers may be the values of the first name.
  void require_labels(const SampleRow& header) const {
    if (body_[0].cells[0].quoted || body_[0].type(0) == CellType::text || counts_rows(0, false))
      return;
    throw Fault(header.start.line,
                fmt::format("the header has {}, and the rows have {}",
                            counted(header.cells.size(), "name"), counted(sample_.width, "cell")),
                "if the first cells label the rows, start the header with a separator; else add "
                "the name, or put cells that hold the separator in quotes");
  }

  void require_aligned_names(const SampleRow& header) const {
    if (dialect_.delimiter != ' ' || body_.empty() || header.cells.size() <= body_extent()) return;
    throw Fault(header.start.line,
                fmt::format("the line has {} between spaces, but the rows have {}",
                            counted(header.cells.size(), "name"), counted(body_extent(), "cell")),
                fmt::format("put names that hold spaces in quotes, or skip a title with {} {}",
                            option::kSkip, header.start.line));
  }

  void check_names(const SampleRow& header) {
    if (const auto repeated = make_distinct(dialect_.names); !repeated.empty()) {
      tell(dialect_.warnings, header,
           fmt::format("the header repeats {}; the repeats get _2, _3… after their names",
                       listed(repeated)));
    }
    if (!options_.header && header.count(CellType::number) > 0) {
      tell(dialect_.notes, header,
           fmt::format("this line is the header, though some names are numbers ({} makes it data)",
                       option::kNoHeader));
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
