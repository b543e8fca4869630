#include "table/csv/sniff/header.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <unordered_set>

#include "table/numbers.h"

namespace basisfit {
namespace {

bool holds_value(CellType type) { return type == CellType::number || type == CellType::date; }

bool is_unit(std::string_view text) {
  constexpr std::array kUnits{"A",   "C",   "EUR", "Hz", "J",   "K",    "L",   "N",   "Pa",  "USD",
                              "V",   "W",   "bar", "cm", "d",   "days", "UTC", "ft",  "g",   "h",
                              "hPa", "in",  "kPa", "kW", "kWh", "kg",   "km",  "lb",  "m",   "m2",
                              "m3",  "mA",  "mV",  "mg", "min", "ml",   "mm",  "mol", "mph", "ms",
                              "nm",  "ppm", "rpm", "s",  "sec", "years"};
  const bool has_sign = text.size() <= 8 && (text.find_first_of("%/$") != std::string_view::npos ||
                                             text.starts_with("°") || text.starts_with("µ") ||
                                             text.starts_with("€") || text.ends_with("²"));
  const bool is_rule = text.find_first_not_of("-=:+") == std::string_view::npos;
  return has_sign || is_rule || text.starts_with('(') || text.starts_with('[') ||
         same_word(text.substr(0, 3), "deg") || std::ranges::find(kUnits, text) != kUnits.end();
}

bool is_year(double value) { return value >= 1800 && value <= 2200 && value == std::floor(value); }

/// The plain numbers of a row.
std::vector<double> numbers_of(const SampleRow& row) {
  std::vector<double> numbers;
  for (const Cell& cell : row.cells) {
    if (const auto value = read_plain_number(cell.bare(), '.')) numbers.push_back(*value);
  }
  return numbers;
}

/// True if there are `fewest` numbers or more, which rise or fall in steps of about one size.
bool is_series(const std::vector<double>& numbers, std::size_t fewest) {
  if (numbers.size() < fewest) return false;
  const double step = (numbers.back() - numbers.front()) / double(numbers.size() - 1);
  const auto is_uneven = [&](double a, double b) {
    return !(std::abs(b - a - step) < 0.2 * std::abs(step));
  };
  return std::ranges::adjacent_find(numbers, is_uneven) == numbers.end();
}

/// True if the numbers of a row are names, unlike those `below`: years, a series such as
/// wavelengths, or the 0, 1, 2… of pandas beside its index. A row of nothing but numbers is data.
bool has_numbered_names(const SampleRow& row, const SampleRow& below) {
  constexpr std::size_t kShortestSeries = 4;
  const std::vector<double> names = numbers_of(row);
  if (names.size() < 2 || (row.count(CellType::text) == 0 && row.type(0) != CellType::blank))
    return false;
  const std::vector<double> values = numbers_of(below);
  if (std::ranges::all_of(names, is_year))
    return values.empty() || !std::ranges::all_of(values, is_year);
  if (row.type(0) == CellType::blank && names[0] == 0 && names[1] == 1) return is_series(names, 2);
  return is_series(names, kShortestSeries) && !is_series(values, kShortestSeries);
}

/// How many different names the row would give. The first may be blank, above row labels.
std::size_t name_count(const SampleRow& row) {
  std::unordered_set<std::string_view> names{row.cells[0].bare()};
  for (const Cell& cell : row.cells) {
    if (!cell.bare().empty()) names.insert(cell.bare());
  }
  return names.size();
}

class HeaderSearch {
 public:
  explicit HeaderSearch(const Sample& sample) : sample_(sample), rows_(sample.rows) {
    // In a short sample, the header and its units would outvote the data.
    constexpr std::size_t kShortSample = 20;
    const auto block = std::span(rows_).subspan(
        rows_.size() > kShortSample ? sample.block : (sample.block + rows_.size()) / 2);
    for (std::size_t column = 0; column < sample.width; ++column) {
      const auto count = [&](CellType type) {
        return std::ranges::count(block, type,
                                  [&](const SampleRow& row) { return row.type(column); });
      };
      const auto numbers = count(CellType::number);
      const auto dates = count(CellType::date);
      if (numbers + dates == 0 || 3 * (numbers + dates) < count(CellType::text)) continue;
      typed_.push_back({column, numbers >= dates ? CellType::number : CellType::date});
    }
  }

  /// The first row that is no preamble.
  [[nodiscard]] std::size_t first_row(bool seek_names) const {
    std::size_t first = 0;
    if (typed_.empty()) {
      while (first + 1 < rows_.size() && is_foreign(first)) ++first;
      return first;
    }
    while (first < sample_.block && (!is_like_block(first) || is_setting(first))) ++first;
    while (first + 1 < rows_.size() && is_names(first)) ++first;
    // Above the first regular row there may be short or faulty ones, and then the names.
    std::size_t top = first;
    while (top > 0 && !is_foreign(top - 1) && !is_names(top - 1)) --top;
    if (seek_names && top > 0 && !is_foreign(top - 1)) return header_above(top - 1);
    // One line of text under the names, such as a section's title, does not take them away.
    if (seek_names && top == 2 && is_names(0) && !is_foreign(0) && !rows_[1].follows_gap) return 0;
    // Without names, several rows such as "Gain,4" are settings.
    return top + 1 < first && differs_from_data(top) && differs_from_data(first - 1) &&
                   !is_words(first - 1)
               ? first
               : top;
  }

  /// True if the row does not fit the columns of numbers and dates below it.
  [[nodiscard]] bool differs_from_data(std::size_t i) const {
    const SampleRow& row = rows_[i];
    return is_names(i) || std::ranges::any_of(typed_, [&](const TypedColumn& column) {
             const CellType type = row.type(column.index);
             return type == CellType::text ? has_letter(row.cells[column.index].raw)
                                           : holds_value(type) && type != column.type;
           });
  }

  /// A table of nothing but text has a header.
  [[nodiscard]] bool could_be_header(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (typed_.empty()) return row.count(CellType::text) > 0;
    // Names that leave out the row labels stand one column to the left of their own.
    return (row.is_all_text() && row.cells.size() + 1 == sample_.width) || differs_from_data(i);
  }

  /// The first row of data under a header. Rows of words come before it if they look like units, or
  /// are several; one row of other words may be a faulty row of data.
  [[nodiscard]] std::size_t past_annotations(std::size_t header) const {
    std::size_t end = header + 1;
    while (end + 1 < rows_.size() && !rows_[end].follows_gap && is_words(end)) ++end;
    if (end > header + 2 && typed_.size() > 1 && is_like_block(end)) return end;
    return end > header + 1 && is_units(header + 1) ? header + 2 : header + 1;
  }

 private:
  struct TypedColumn {
    std::size_t index;
    CellType type;
  };

  /// Counts the texts that pass `test`, among the columns of numbers and dates.
  template <class Test>
  [[nodiscard]] std::size_t count_words(const SampleRow& row, const Test& test) const {
    return std::ranges::count_if(typed_, [&](const TypedColumn& column) {
      return row.type(column.index) == CellType::text && test(row.cells[column.index].bare());
    });
  }

  [[nodiscard]] std::size_t values_in(const SampleRow& row) const {
    return std::ranges::count_if(
        typed_, [&](const TypedColumn& column) { return holds_value(row.type(column.index)); });
  }

  [[nodiscard]] bool is_like_block(std::size_t i) const {
    const SampleRow& row = rows_[i];
    return row.cells.size() >= sample_.width && values_in(row) > 0 &&
           count_words(row, has_letter) == 0 && !is_names(i) && !is_remark(i);
  }

  /// True if the row has words, and no values, where the data has numbers and dates.
  [[nodiscard]] bool is_words(std::size_t i) const {
    return values_in(rows_[i]) == 0 &&
           count_words(rows_[i], [](auto text) { return text != "-"; }) > 0;
  }

  /// Names such as d and m are units too, so one is not enough, unless it is most of the row. No
  /// name starts with a digit, as the format 10s does.
  [[nodiscard]] bool is_units(std::size_t i) const {
    const std::size_t units = count_words(rows_[i], [](std::string_view text) {
      return (is_unit(text) && text.size() > 1) || text == "%" ||
             (text[0] >= '0' && text[0] <= '9');
    });
    const std::size_t words = count_words(rows_[i], [](std::string_view) { return true; });
    return 2 * count_words(rows_[i], is_unit) > words || (units >= 2 && 2 * units >= words);
  }

  [[nodiscard]] bool is_names(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (typed_.empty() || 2 * row.filled() < sample_.width) return false;
    if (values_in(row) > 0) return i + 1 < rows_.size() && has_numbered_names(row, rows_[i + 1]);
    const bool unnamed_first = typed_[0].index == 0 && row.type(0) == CellType::blank;
    return 2 * count_words(row, has_letter) > typed_.size() - (unnamed_first ? 1 : 0);
  }

  /// True if row i is in a run of "key,value" rows that a gap and a row of other names end.
  [[nodiscard]] bool is_setting(std::size_t i) const {
    for (; i < sample_.block && rows_[i].type(0) == CellType::text; ++i) {
      if (rows_[i + 1].follows_gap && is_names(i + 1)) return rows_[i + 1].text != rows_[0].text;
    }
    return false;
  }

  /// True if this line and the one above start with a mark such as @ or %, unlike the data.
  [[nodiscard]] bool is_remark(std::size_t i) const {
    return i > 0 && starts_with_mark(rows_[i].text, sample_.delimiter) &&
           starts_with_mark(rows_[i - 1].text, sample_.delimiter) &&
           rows_[i].values() < rows_.back().values() &&
           !starts_with_mark(rows_.back().text, sample_.delimiter);
  }

  /// "Readings, March" has a space after its comma, which the table below does not.
  [[nodiscard]] bool is_prose(std::size_t i) const {
    const std::string spaced{sample_.delimiter, ' '};
    return rows_[i].text.find(spaced) != std::string_view::npos &&
           rows_[i + 1].text.find(spaced) == std::string_view::npos;
  }

  /// True if the row is neither the table's names nor its data: a title, a setting or a remark.
  [[nodiscard]] bool is_foreign(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (is_remark(i)) return true;
    if (sample_.width == 1 || (row.values() > 0 && !differs_from_data(i))) return false;
    if (row.filled() == 1 && row.is_all_text()) return is_title(i);
    const bool stands_apart = rows_[i + 1].follows_gap;
    if (row.cells.size() == sample_.width) return stands_apart && is_prose(i);
    const bool is_spaced = sample_.delimiter == ' ';
    if (row.values() > 0 && !is_names(i)) return row.cells.size() < sample_.width || is_spaced;
    // Between spaces, a sentence falls into any number of cells. A header may be one name short.
    const bool is_sentence = is_spaced && row.cells.size() + 1 != sample_.width;
    if (!stands_apart) return is_sentence && i > 0;
    return is_sentence || is_prose(i) || 2 * row.filled() <= sample_.width + 1;
  }

  /// Whether a row with one cell of text is a title.
  [[nodiscard]] bool is_title(std::size_t i) const {
    const SampleRow& row = rows_[i];
    const bool is_full_width = row.cells.size() == sample_.width;
    if (row.type(0) == CellType::blank && is_names(i)) return false;
    // Just under the names, it may be a row that lacks its numbers, or the only unit.
    const bool is_under_names =
        i > 0 && !row.follows_gap && (is_names(i - 1) || rows_[i - 1].filled() > 1);
    if (is_full_width && is_under_names && !typed_.empty() &&
        (!is_words(i) || row.type(0) == CellType::blank))
      return false;
    // Above two columns, one word may be a header that leaves out the row labels.
    return sample_.width > 2 || i > 0 || rows_[i + 1].follows_gap ||
           row.text.find(' ') != row.text.npos;
  }

  /// Of the rows of names that stand on `lowest`, the lowest that does not merely go with the one
  /// above it, as units do, or a row with fewer names.
  [[nodiscard]] std::size_t header_above(std::size_t lowest) const {
    std::size_t i = lowest;
    for (; i > 0 && !rows_[i].follows_gap; --i) {
      const SampleRow& above = rows_[i - 1];
      if (i > 1 && is_words(i - 1) && is_units(i - 1) && is_names(i - 2)) continue;
      if (!is_names(i - 1) || is_foreign(i - 1) || is_prose(i - 1)) break;
      if (is_units(i) && !is_units(i + 1)) continue;
      if (above.cells.size() != rows_[i].cells.size() || name_count(above) < name_count(rows_[i]))
        break;
      // One column of numbers cannot tell a second row of names from a stray word.
      const bool is_lesser = name_count(above) > name_count(rows_[i]) || typed_.size() == 1;
      if (is_units(i + 1) || !(is_lesser || i < lowest)) break;
    }
    return i;
  }

  const Sample& sample_;
  const std::vector<SampleRow>& rows_;
  std::vector<TypedColumn> typed_;  ///< The columns that hold numbers or dates.
};

}  // namespace

TableStart find_table_start(const Sample& sample, const ReadOptions& options) {
  const HeaderSearch search(sample);
  const std::size_t row = options.skip ? 0 : search.first_row(options.header != false);
  if (!options.header.value_or(search.could_be_header(row))) return {row, row};
  return {row, search.past_annotations(row), search.differs_from_data(row)};
}

}  // namespace basisfit
