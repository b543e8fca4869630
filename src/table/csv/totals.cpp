#include "table/csv/totals.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "support/text.h"
#include "table/csv/cells.h"
#include "table/csv/csv_file.h"
#include "table/dates.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

constexpr std::size_t kLastRows = 8;  ///< A footer may stand below a total.
constexpr std::size_t kWindowBytes = 1 << 16;
constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

/// A number, and the unit of its last digit.
struct WrittenNumber {
  double value = kNoValue, resolution = 1;
};

WrittenNumber written_number(std::string_view text, char decimal) {
  std::optional<double> value = read_plain_number(text, decimal);
  if (const auto numeral = value ? std::nullopt : read_numeral(text))
    value = numeral->value(decimal);
  if (!value || !std::isfinite(*value)) return {};
  WrittenNumber number{*value};
  for (std::size_t at = text.find(decimal);
       at < text.size() && ++at < text.size() &&
       std::isdigit(static_cast<unsigned char>(text[at])) != 0;)
    number.resolution /= 10;
  return number;
}

/// The numbers of one column in some rows.
struct ColumnSum {
  double count = 0, total = 0, squares = 0, largest = 0, finest = 1;

  void add(WrittenNumber number) {
    if (std::isnan(number.value)) return;
    *this = {count + 1, total + number.value, squares + number.value * number.value,
             std::max(largest, std::abs(number.value)), std::min(finest, number.resolution)};
  }

  /// About how likely another row of data would be to meet their sum as closely as `cell` does, or
  /// nothing if the cell does not meet it.
  [[nodiscard]] std::optional<double> chance_of_sum(WrittenNumber cell) const {
    const double size = std::abs(cell.value), step = std::max(cell.resolution, 1e-12 * size);
    // A value far above the rest may be the sum of numbers that were rounded afterwards.
    const bool towers = size > 2 * largest;
    const double slack = towers && std::abs(total - cell.value) > step / 2
                             ? std::max(step, finest) * std::sqrt(count)
                             : step;
    if (std::abs(total - cell.value) > slack / 2 || size == largest) return {};
    return std::min(1.0,
                    towers ? slack / size / (count * count) : slack / std::max(size, spread()));
  }
  /// The same for their mean, which data often comes near.
  [[nodiscard]] std::optional<double> chance_of_mean(WrittenNumber cell) const {
    const double step = std::max(cell.resolution, 1e-12 * std::abs(cell.value));
    if (std::abs(total / count - cell.value) > 0.501 * step) return {};
    return std::min(1.0, step / spread());
  }
  [[nodiscard]] double spread() const {
    return std::sqrt(std::max(0.0, squares / count - std::pow(total / count, 2) * (1 + 1e-12)));
  }
};

struct NumberRow {
  std::uint64_t line = 0;
  std::vector<WrittenNumber> numbers;
  std::string total_word = {};  ///< A cell such as Total, if it has one.
};

/// The numbers of some rows.
struct RowSums {
  std::size_t rows = 0;
  std::vector<ColumnSum> columns;

  void add(const NumberRow& row) {
    ++rows;
    columns.resize(row.numbers.size());
    for (std::size_t k = 0; k < columns.size(); ++k) columns[k].add(row.numbers[k]);
  }

  /// True if the row is too near their sums or means for chance. A label lowers the bar.
  [[nodiscard]] bool give(const NumberRow& row, bool may_be_mean, bool is_labelled) const {
    constexpr double kRareWithLabel = 0.2, kRare = 2e-5, kDoubtOfMeans = 20;
    if (rows < (is_labelled ? 2 : 3)) return false;
    double chance = 1, hits = 0, misses = 0, doubt = is_labelled ? kDoubtOfMeans : 1;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const WrittenNumber cell = row.numbers[k];
      if (columns[k].count == 0 || !(std::abs(cell.value) > 0)) continue;
      std::optional<double> own = columns[k].chance_of_sum(cell);
      if (own) doubt = 1;
      if (!own && (may_be_mean || is_labelled)) own = columns[k].chance_of_mean(cell);
      if (!own) ++misses;
      // Columns that repeat each other are one piece of evidence.
      const auto is_same = [&](const ColumnSum& other) { return other.total == columns[k].total; };
      if (!own || std::any_of(columns.data(), &columns[k], is_same)) continue;
      chance *= *own;
      ++hits;
    }
    if (!is_labelled && rows == 3 && (hits < 2 || misses > 0)) return false;
    return chance * doubt * std::pow(1 + misses, 2) < (is_labelled ? kRareWithLabel : kRare);
  }

  /// True if a number is `factor` times any of theirs.
  [[nodiscard]] bool are_dwarfed_by(const NumberRow& row, double factor) const {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (columns[k].largest > 0 && std::abs(row.numbers[k].value) > factor * columns[k].largest)
        return true;
    }
    return false;
  }
};

bool is_statistic_label(std::string_view text) {
  constexpr std::array<std::string_view, 13> kWords{
      "count", "n",   "min",   "minimum",  "max",      "maximum", "median",
      "sd",    "std", "stdev", "standard", "variance", "anzahl"};
  return std::ranges::any_of(kWords, [&](std::string_view word) {
    return same_word(text.substr(0, text.find_first_of(" :.")), word);
  });
}

/// Takes the rows of a file in order, and compares each with the sums of those above it.
class TotalSearch {
 public:
  /// `rows` are some of the file's, which show its columns of numbers.
  TotalSearch(const CsvFile& file, std::string_view rows)
      : file_(file), delimiter_(file.dialect().delimiter), line_(file.dialect().data.line) {
    constexpr std::size_t kRowsToLookAt = 20, kMostColumns = 16;
    std::set<std::size_t> columns;
    for (std::size_t row = 0; row < kRowsToLookAt && !rows.empty(); ++row) {
      for (Cells cells(take_record(rows, delimiter_), delimiter_); !cells.done();) {
        const auto numeral = read_numeral(cells.next().bare());
        if (!numeral) continue;
        if (std::isnan(numeral->with_point)) decimal_ = ',';
        columns.insert(cells.taken() - 1);
        // The first and the last columns stand for a wide table.
        if (columns.size() > kMostColumns)
          columns.erase(std::next(columns.begin(), kMostColumns / 2));
      }
    }
    decimal_ = file.options().decimal.value_or(decimal_);
    columns_.assign(columns.begin(), columns.end());
  }

  void add(std::string_view text) {
    while (!text.empty()) {
      const std::size_t before = text.size();
      const std::string_view record = take_record(text, delimiter_);
      if (file_.repeats_header(record)) {
        follows_header_ = true;
      } else if (!is_blank(record, delimiter_) && !file_.is_comment_row(record)) {
        waiting_.push_back({numbers_of(record), std::string(record), bytes_,
                            std::exchange(follows_header_, false)});
        if (waiting_.size() > kLastRows) take_waiting_row(false);
      }
      bytes_ += before - text.size();
      line_ += lines_in(record);
    }
  }

  /// True if there is a sum among the rows so far, or if the first or one of the last stands out.
  [[nodiscard]] bool has_suspect() const {
    const auto stands_out = [&](const Waiting& row) {
      return is_labelled(row) || rest_.are_dwarfed_by(row, 10);
    };
    return std::ranges::any_of(found_.doubtful,
                               std::not_fn(std::bind_front(&TotalSearch::has_a_level, this))) ||
           (first_ && stands_out(*first_)) || std::ranges::any_of(waiting_, stands_out);
  }

  TotalRows finish() && {
    while (!waiting_.empty()) take_waiting_row(true);
    std::erase_if(found_.doubtful, std::bind_front(&TotalSearch::has_a_level, this));
    if (found_.footer && has_a_level(*found_.footer)) found_.footer.reset();
    if (first_ && !found_.footer && found_.doubtful.empty() &&
        rest_.give(*first_, false,
                   uses_.contains(first_->total_word) && uses_.at(first_->total_word).in_data == 1))
      found_.doubtful.push_back(described(*first_));
    if (found_.footer && found_.footer->label.empty())
      found_.doubtful.push_back(*std::exchange(found_.footer, {}));
    if (!found_.footer) found_.footer_bytes = 0;
    return std::move(found_);
  }

 private:
  struct LabelUses {
    std::size_t in_data = 0, in_sums = 0;
  };
  struct Waiting : NumberRow {
    std::string record;
    std::uint64_t offset;
    bool starts_table;  ///< It follows a repeated header, as where files were joined.
  };
  /// Last rows such as Count and Max, which a total below them does not include.
  struct Statistics {
    TotalRows::Row first;
    std::uint64_t offset;
    RowSums above;
  };

  [[nodiscard]] NumberRow numbers_of(std::string_view record) const {
    NumberRow row{line_, std::vector<WrittenNumber>(columns_.size())};
    Cells cells(record, delimiter_);
    for (std::size_t k = 0; !cells.done() && (k < columns_.size() || cells.taken() < 3);) {
      const std::string_view text = cells.next().bare();
      const bool is_summed = k < columns_.size() && columns_[k] + 1 == cells.taken();
      if (is_summed) row.numbers[k++] = written_number(text, decimal_);
      if ((!is_summed || std::isnan(row.numbers[k - 1].value)) && row.total_word.empty() &&
          is_total_label(text))
        row.total_word = text;
    }
    return row;
  }

  /// Words such as Average and All are often levels, and then say nothing.
  [[nodiscard]] bool is_labelled(const NumberRow& row) const {
    const auto uses = uses_.find(row.total_word);
    return !row.total_word.empty() &&
           (uses == uses_.end() ||
            uses->second.in_data <= uses->second.in_sums + (file_.options().may_be_cut ? 1 : 0));
  }
  /// True if the row was taken for a sum on such a word, and later rows show it to be a level.
  [[nodiscard]] bool has_a_level(const TotalRows::Row& row) const {
    const auto uses = uses_.find(row.label);
    return uses != uses_.end() && uses->second.in_data > 0 &&
           uses->second.in_data >= uses->second.in_sums;
  }

  void take_waiting_row(bool is_near_end) {
    constexpr std::size_t kMostDoubtful = 1000, kRowsToCompare = 200;
    const Waiting row = std::move(waiting_.front());
    waiting_.pop_front();
    if (row.starts_table) group_ = {};
    const bool has_label = is_labelled(row);
    const bool ends_group = group_.give(row, false, has_label);
    // A second sum or table shows that the first sum ended a group, and not the file.
    if ((ends_group || row.starts_table) && found_.footer) {
      found_.doubtful.push_back(*std::exchange(found_.footer, {}));
      found_.doubtful.back().lines_left = 0;
    }
    const bool ends_statistics =
        statistics_ && has_label && statistics_->above.give(row, true, true);
    const bool ends_table =
        is_near_end && !found_.footer && (ends_statistics || all_.give(row, true, has_label));
    // The end of a table that was cut may have a total of more rows than are here.
    const bool ends_more =
        file_.options().may_be_cut && has_label && all_.are_dwarfed_by(row, double(all_.rows));
    if (!row.total_word.empty() &&
        (uses_.size() < kMostDoubtful || uses_.contains(row.total_word))) {
      LabelUses& uses = uses_[row.total_word];
      ++(ends_table || ends_group || ends_more ? uses.in_sums : uses.in_data);
    }
    if (ends_table && ends_statistics) {
      found_.footer = statistics_->first;
      found_.footer_bytes = bytes_ - statistics_->offset;
    } else if (ends_table) {
      found_.footer = described(row);
      found_.footer->lines_left = waiting_.size() + 1;
      found_.footer_bytes = bytes_ - row.offset;
    } else if (ends_group || (ends_more && !found_.footer)) {
      if (found_.doubtful.size() < kMostDoubtful) found_.doubtful.push_back(described(row));
    } else {
      if (is_near_end) follow_statistics(row);
      if (first_) rest_.add(row);
      if (!first_) first_ = row;
      all_.add(row);
      group_.add(row);
      if (recent_.size() == kRowsToCompare) recent_.pop_front();
      recent_.push_back(row.record);
    }
    if (ends_table || ends_group || (has_label && file_.options().may_be_cut)) group_ = {};
  }

  void follow_statistics(const Waiting& row) {
    TotalRows::Row own = described(row);
    own.lines_left = waiting_.size() + 1;
    if (!is_statistic_label(own.label))
      statistics_.reset();
    else if (!statistics_)
      statistics_ = {std::move(own), row.offset, all_};
  }

  /// Its label is a word such as Total, or else text that the rows above do not have.
  [[nodiscard]] TotalRows::Row described(const Waiting& row) const {
    TotalRows::Row result{row.line, row.record, ""};
    for (Cells cells(row.record, delimiter_); !cells.done();) {
      const std::string_view text = cells.next().bare();
      const std::size_t column = cells.taken() - 1;
      const auto has_it = [&](const std::string& other) {
        return other != row.record && cell_at(other, column, delimiter_).bare() == text;
      };
      if (!text.empty() && text == row.total_word)
        return {row.line, row.record, std::string(text), column};
      if (result.label.empty() && has_letter(text) && !file_.missing().has(text) &&
          !read_numeral(text) && !read_date(text, "") && std::ranges::none_of(recent_, has_it))
        result = {row.line, row.record, std::string(text), column};
    }
    return result;
  }

  const CsvFile& file_;
  char delimiter_, decimal_ = '.';
  std::vector<std::size_t> columns_;
  std::uint64_t line_, bytes_ = 0;
  std::deque<Waiting> waiting_;     ///< They may be the last rows.
  std::deque<std::string> recent_;  ///< The last records of data.
  std::optional<Waiting> first_;
  std::optional<Statistics> statistics_;
  bool follows_header_ = false;
  RowSums all_, group_, rest_;  ///< Of all rows, those since the last sum, and all but the first.
  std::map<std::string, LabelUses> uses_;
  TotalRows found_;
};

bool has_suspect(const CsvFile& file, std::string_view rows) {
  TotalSearch search(file, rows);
  search.add(rows);
  return search.has_suspect();
}

}  // namespace

bool is_total_label(std::string_view text) {
  constexpr std::array<std::string_view, 17> kWords{
      "total",   "totals",   "subtotal",      "sum",         "all",       "overall",
      "average", "averages", "avg",           "mean",        "summe",     "gesamt",
      "somme",   "totale",   "zwischensumme", "gesamtsumme", "mittelwert"};
  const auto is_word = [&](std::string_view word) {
    return std::ranges::any_of(kWords,
                               [&](std::string_view known) { return same_word(word, known); });
  };
  if (!has_letter(text)) return false;
  text = trimmed(text.substr(0, text.find_first_of(":.(")));
  return is_word(text.substr(0, text.find(' '))) || is_word(text.substr(text.rfind(' ') + 1));
}

TotalRows find_total_rows(const CsvFile& file, std::string_view last_chunk) {
  if (file.options().skip_footer == 0U) return {};
  const char delimiter = file.dialect().delimiter;
  const Chunk head = file.chunks(kWindowBytes).next();
  if (head.text.size() < last_chunk.size() || !last_chunk.starts_with(head.text)) {
    const std::size_t early = last_chunk.size() - std::min(last_chunk.size(), kWindowBytes);
    const std::string_view tail =
        last_chunk.substr(whole_records(last_chunk.substr(0, early), delimiter));
    if (!has_suspect(file, head.text) && !has_suspect(file, tail)) return {};
  }
  TotalSearch search(file, head.text);
  for (Chunker chunks = file.chunks(); !chunks.done();) search.add(chunks.next().text);
  return std::move(search).finish();
}

}  // namespace basisfit
