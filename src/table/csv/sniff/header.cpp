#include "table/csv/sniff/header.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "table/numbers.h"

namespace basisfit {
namespace {

bool holds_value(CellType type) { return type == CellType::number || type == CellType::date; }

bool is_unit(std::string_view text) {
  constexpr std::array kUnits{"A",  "C",   "EUR", "Hz",  "J",  "K",    "L",    "N",    "Pa",  "USD",
                              "V",  "W",   "bar", "cm",  "d",  "days", "deg",  "degC", "ft",  "g",
                              "h",  "hPa", "in",  "kPa", "kW", "kWh",  "kg",   "km",   "lb",  "m",
                              "m2", "m3",  "mA",  "mV",  "mg", "min",  "ml",   "mm",   "mol", "mph",
                              "ms", "nm",  "ppm", "rpm", "s",  "sec",  "years"};
  const bool has_sign = text.size() <= 8 && (text.find_first_of("%/$") != std::string_view::npos ||
                                             text.starts_with("°") || text.starts_with("µ") ||
                                             text.starts_with("€") || text.ends_with("²"));
  const bool is_rule = text.find_first_not_of("-=:+") == std::string_view::npos;
  return has_sign || is_rule || text.starts_with('(') || text.starts_with('[') ||
         std::ranges::find(kUnits, text) != kUnits.end();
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

bool has_repeats(const SampleRow& row) {
  std::unordered_set<std::string_view> seen;
  return !std::ranges::all_of(row.cells, [&](const Cell& cell) {
    return cell.raw.empty() || seen.insert(cell.raw).second;
  });
}

class HeaderSearch {
 public:
  explicit HeaderSearch(const Sample& sample) : sample_(sample), rows_(sample.rows) {
    // The lower half of the sample is clear of titles.
    for (std::size_t column = 0; column < sample.width; ++column) {
      std::size_t numbers = 0;
      std::size_t dates = 0;
      std::size_t texts = 0;
      for (std::size_t i = rows_.size() / 2; i < rows_.size(); ++i) {
        numbers += rows_[i].type(column) == CellType::number ? 1 : 0;
        dates += rows_[i].type(column) == CellType::date ? 1 : 0;
        texts += rows_[i].type(column) == CellType::text ? 1 : 0;
      }
      if (numbers + dates == 0 || 3 * (numbers + dates) < texts) continue;
      typed_.push_back({column, numbers >= dates ? CellType::number : CellType::date});
    }
  }

  /// The row of names that stands above the data, past any titles.
  [[nodiscard]] std::optional<std::size_t> names_row() const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (is_names(i)) {
        if (!found || is_title_of(*found, i)) found = i;
      } else if (is_data(rows_[i]) && (found || !in_preamble(i))) {
        break;
      }
    }
    return found;
  }

  /// The first row that is not a lone line of text above a wider table.
  [[nodiscard]] std::size_t first_wide_row() const {
    std::size_t i = 0;
    while (i + 1 < rows_.size() && is_lone_title(i)) ++i;
    return i;
  }

  /// True unless the row fits the columns below it. A table of nothing but text has a header.
  [[nodiscard]] bool could_be_header(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (typed_.empty()) return row.count(CellType::text) > 0;
    // Names that leave out the row labels stand one column to the left of their own.
    if (row.is_all_text() && row.cells.size() + 1 == sample_.width) return true;
    return is_names(i) || std::ranges::any_of(typed_, [&](const TypedColumn& column) {
             const CellType type = row.type(column.index);
             return type == CellType::text ? has_letter(row.cells[column.index].raw)
                                           : holds_value(type) && type != column.type;
           });
  }

  [[nodiscard]] bool is_units(std::size_t i) const {
    if (i + 1 >= rows_.size() || rows_[i].follows_gap || values_in(rows_[i]) > 0) return false;
    const std::size_t units = count_words(rows_[i], is_unit);
    const std::size_t words = count_words(rows_[i], [](std::string_view) { return true; });
    return 2 * units > words && count_words(rows_[i], [](auto text) { return text != "-"; }) > 0;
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

  [[nodiscard]] bool is_data(const SampleRow& row) const {
    return row.cells.size() >= sample_.width && values_in(row) > count_words(row, has_letter);
  }

  [[nodiscard]] bool is_names(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (typed_.empty() || 2 * row.filled() < sample_.width) return false;
    if (values_in(row) > 0) return i + 1 < rows_.size() && has_numbered_names(row, rows_[i + 1]);
    const bool unnamed_first = typed_[0].index == 0 && row.type(0) == CellType::blank;
    return 2 * count_words(row, has_letter) > typed_.size() - (unnamed_first ? 1 : 0);
  }

  /// True if row i is in a short run of "key,value" rows that a gap and a row of names end.
  [[nodiscard]] bool in_preamble(std::size_t i) const {
    for (; 2 * i < rows_.size() && rows_[i].type(0) == CellType::text; ++i) {
      if (i + 1 < rows_.size() && rows_[i + 1].follows_gap && is_names(i + 1)) return true;
    }
    return false;
  }

  /// "Readings, March" has a space after its comma, which the table below does not.
  [[nodiscard]] bool is_prose(std::size_t i) const {
    const std::string spaced{sample_.delimiter, ' '};
    return rows_[i].text.find(spaced) != std::string_view::npos &&
           rows_[i + 1].text.find(spaced) == std::string_view::npos;
  }

  /// Of two rows of names the lower is the header, unless it may be units or a row of stray text.
  [[nodiscard]] bool is_title_of(std::size_t upper, std::size_t lower) const {
    if (is_units(lower) && lower == upper + 1 && !is_prose(upper)) return false;
    if (rows_[lower].follows_gap || is_prose(upper) || has_repeats(rows_[upper])) return true;
    if (rows_[upper].filled() != rows_[lower].filled() && rows_[upper].filled() != sample_.width) {
      return true;
    }
    return lower == upper + 1 && typed_.size() > 1 && !has_repeats(rows_[lower]);
  }

  [[nodiscard]] bool is_lone_title(std::size_t i) const {
    const SampleRow& row = rows_[i];
    if (sample_.width == 1 || !row.is_all_text()) return false;
    const bool stands_apart = rows_[i + 1].follows_gap;
    if (row.filled() > 1) {
      return stands_apart &&
             (is_prose(i) || (sample_.delimiter == ' ' && row.filled() != sample_.width));
    }
    // Above two columns, one word may be a header that leaves out the row labels.
    return sample_.width > 2 || stands_apart || row.text.find(' ') != std::string_view::npos;
  }

  const Sample& sample_;
  const std::vector<SampleRow>& rows_;
  std::vector<TypedColumn> typed_;  ///< The columns that hold numbers or dates.
};

}  // namespace

TableStart find_table_start(const Sample& sample, const ReadOptions& options) {
  const HeaderSearch search(sample);
  TableStart start;
  if (!options.skip) {
    const auto names = options.header == false ? std::nullopt : search.names_row();
    start.row = names ? *names : search.first_wide_row();
  }
  start.is_header = options.header.value_or(search.could_be_header(start.row));
  start.units_follow = start.is_header && search.is_units(start.row + 1);
  return start;
}

}  // namespace basisfit
