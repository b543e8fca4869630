#include "table/csv/sniff/header.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <unordered_set>

#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

/// True for <0.5, 12 kg and 1O.5, but not for 1/s, 10^3 or a field's width such as 10s.
bool is_spoilt_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("<>=~+-. "), text.size()));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view rest = text.substr(digits);
  return digits > 0 && rest != "s" && rest != "d" && rest != "n" && rest.find_first_of("/^") != 0;
}

/// True for kg, m/s, (s), 10s and ---.
bool is_unit(std::string_view text) {
  constexpr std::array kUnits{"A",   "C",   "EUR", "Hz", "J",   "K",    "L",   "N",   "Pa",  "USD",
                              "V",   "W",   "bar", "cm", "d",   "days", "UTC", "ft",  "g",   "h",
                              "hPa", "in",  "kPa", "kW", "kWh", "kg",   "km",  "lb",  "m",   "m2",
                              "m3",  "mA",  "mV",  "mg", "min", "ml",   "mm",  "mol", "mph", "ms",
                              "nm",  "ppm", "rpm", "s",  "sec", "years"};
  const auto has = [&](std::string_view sign) { return text.find(sign) != text.npos; };
  return !has_letter(text) || text.find_first_of("([0123456789") == 0 ||
         (text.size() <= 8 && std::ranges::any_of(std::array{"%", "/", "$", "°", "µ", "€"}, has)) ||
         same_word(text.substr(0, 3), "deg") || std::ranges::find(kUnits, text) != kUnits.end();
}

std::size_t distinct_names(const SampleRow& row) {
  std::unordered_set<std::string_view> names{row.cells[0].bare()};  // Row labels have no name.
  for (const Cell& cell : row.cells) {
    if (!cell.bare().empty()) names.insert(cell.bare());
  }
  return names.size();
}

/// Numbers that can name columns: years in order, 0, 1… beside pandas' index, or a series in even
/// steps, such as wavelengths.
enum class Numbering { none, years, index, series };

Numbering numbering_of(const SampleRow& row) {
  std::vector<double> numbers;
  for (const Cell& cell : row.cells) {
    if (const auto value = read_plain_number(cell.bare(), '.')) numbers.push_back(*value);
  }
  if (numbers.size() < 2 || numbers.size() == row.cells.size()) return Numbering::none;
  const double step = (numbers.back() - numbers.front()) / double(numbers.size() - 1);
  bool are_years = true, are_even = true;
  for (std::size_t k = 1; k < numbers.size(); ++k) {
    const double own = numbers[k] - numbers[k - 1];
    are_years = are_years && std::abs(numbers[k] - 2000) <= 200 && own == std::floor(own) &&
                own * step > 0 && std::abs(own) <= 25;
    are_even = are_even && std::abs(own - step) < 0.2 * std::abs(step);
  }
  if (are_years) return Numbering::years;
  if (are_even && row.type(0) == CellType::blank && numbers[0] == 0) return Numbering::index;
  return are_even && numbers.size() >= 4 ? Numbering::series : Numbering::none;
}

class HeaderSearch {
 public:
  HeaderSearch(const Sample& sample, const ReadOptions& options)
      : sample_(sample), rows_(sample.rows), options_(options) {
    for (const std::string& name : options.wanted) wanted_.insert(folded(trimmed(name)));
    const auto block = std::span(rows_).first(sample.block_end).subspan(sample.block);
    for (std::size_t column = 0; column < sample.width; ++column) {
      const auto count = [&](CellType type) {
        return std::ranges::count(block, type,
                                  [&](const SampleRow& row) { return row.type(column); });
      };
      const auto numbers = count(CellType::number), dates = count(CellType::date);
      if (numbers + dates == 0 || 3 * (numbers + dates) < count(CellType::text)) continue;
      typed_.push_back({column, numbers >= dates ? CellType::number : CellType::date});
    }
    first_ = options.skip ? 0 : first_data_row();
  }

  [[nodiscard]] TableStart start() const {
    TableStart table = options_.header == false ? without_header() : guessed();
    if (options_.header != false) follow_wanted_names(table);
    if (table.named > 0 || options_.header) table.doubt = TableStart::Doubt::none;
    if (table.named == 0 && has_data_above(table)) table.doubt = TableStart::Doubt::rows_above;
    table.starts_with_values = !typed_.empty() && typed_[0].index == 0;
    return table;
  }

 private:
  struct TypedColumn {
    std::size_t index;
    CellType type;
  };

  // What a row has in the columns of numbers and dates.
  template <class Test>
  [[nodiscard]] std::size_t count_words(const SampleRow& row, const Test& test) const {
    return std::ranges::count_if(typed_, [&](const TypedColumn& column) {
      return row.type(column.index) == CellType::text && test(row.cells[column.index].bare());
    });
  }
  [[nodiscard]] std::size_t words_in(const SampleRow& row) const {
    return count_words(row, [](std::string_view) { return true; });
  }
  [[nodiscard]] std::size_t values_in(const SampleRow& row) const {
    return std::ranges::count_if(
        typed_, [&](const TypedColumn& column) { return row.type(column.index) == column.type; });
  }
  /// True if it has a word there, or dates above numbers.
  [[nodiscard]] bool misfits(const SampleRow& row) const {
    return count_words(row, has_letter) > 0 || (values_in(row) == 0 && row.values() > 0);
  }
  [[nodiscard]] bool is_units(const SampleRow& row) const {
    return 2 * count_words(row, is_unit) > words_in(row);
  }
  /// Under --skip 0, more names may be those of another file that a program has put one header
  /// above.
  [[nodiscard]] bool is_annotation(const SampleRow& row) const {
    if (options_.skip == 0U && !is_units(row)) return false;
    return values_in(row) == 0 && words_in(row) > 2 * count_words(row, is_spoilt_number);
  }
  [[nodiscard]] bool is_data(const SampleRow& row) const {
    return row.cells.size() >= sample_.width && (typed_.empty() || values_in(row) > 0) &&
           !misfits(row);
  }

  /// "Readings, March" has a space after its comma, which the row below does not.
  [[nodiscard]] bool is_prose(std::size_t i) const {
    const std::string spaced{sample_.delimiter, ' '};
    return sample_.delimiter != ' ' && rows_[i].text.find(spaced) != std::string_view::npos &&
           rows_[i + 1].text.find(spaced) == std::string_view::npos;
  }

  /// True for words where the data has values. Row i must not be the last.
  [[nodiscard]] bool is_names(std::size_t i) const {
    const SampleRow& row = rows_[i];
    const bool stands_apart = rows_[i + 1].follows_gap;
    if (values_in(row) > 0 || (stands_apart && is_prose(i))) return false;
    // A header may leave out the row labels' name. But one word is more often a title.
    if (row.cells.size() + 1 == sample_.width && row.count(CellType::text) == row.cells.size())
      return sample_.width > 2 || (i == 0 && !stands_apart && row.text.find(' ') == row.text.npos);
    // Between spaces, a sentence falls into any number of cells.
    if (row.cells.size() != sample_.width && sample_.delimiter == ' ' && (i > 0 || stands_apart))
      return false;
    const std::size_t unnamed = row.type(0) == CellType::blank ? 1 : 0;
    return words_in(row) > 0 && 2 * (row.filled() + unnamed) > sample_.width &&
           2 * words_in(row) + unnamed > typed_.size();
  }

  /// The block may go on above a faulty row. Above a line of names, rows that are set apart or
  /// mostly empty are settings.
  [[nodiscard]] std::size_t first_data_row() const {
    std::size_t first = sample_.block;
    while (first + 1 < sample_.block_end && !is_data(rows_[first])) ++first;
    bool is_above_names = false;
    for (std::size_t i = first; i-- > 0 && !(is_above_names && rows_[i + 1].follows_gap);) {
      if (is_data(rows_[i]) && (!is_above_names || 2 * values_in(rows_[i]) > typed_.size())) {
        std::tie(first, is_above_names) = std::pair(i, false);
      } else if (is_names(i)) {
        is_above_names = &*std::ranges::find(rows_, rows_[i].text, &SampleRow::text) == &rows_[i];
      }
    }
    return first;
  }

  /// The names above the data. Short and faulty rows may lie between, but no title.
  [[nodiscard]] std::optional<std::size_t> names_above_data() const {
    for (std::size_t i = first_; i-- > 0;) {
      if (is_names(i)) return topmost_names(i);
      const bool is_foreign = rows_[i].cells.size() != sample_.width || rows_[i + 1].follows_gap;
      if (is_foreign && misfits(rows_[i]) && i != 1) break;
    }
    return {};
  }

  /// Of several lines of words, the one with the most names. Between equals it is the one above
  /// the units, else the first. But of just two it is the second, unless that may be a faulty cell.
  [[nodiscard]] std::size_t topmost_names(std::size_t lowest) const {
    std::size_t best = lowest;
    for (std::size_t i = lowest; i-- > 0;) {
      const std::size_t cells = rows_[i].cells.size();
      if (rows_[i + 1].follows_gap || !is_names(i) || is_prose(i) ||
          (cells != sample_.width && cells != rows_[lowest].cells.size()))
        break;
      const bool wins_ties =
          is_units(rows_[lowest]) ? is_units(rows_[i + 1]) : i + 1 < lowest || typed_.size() == 1;
      if (distinct_names(rows_[i]) + (wins_ties ? 1 : 0) > distinct_names(rows_[best])) best = i;
    }
    return best;
  }

  [[nodiscard]] TableStart without_header() const {
    std::size_t top = first_;
    while (top > 0 && values_in(rows_[top - 1]) > 0 && !misfits(rows_[top - 1])) --top;
    return {nullptr, top, top};
  }

  /// Skips the annotations from row `data` on. One word that is no unit may be a faulty cell.
  [[nodiscard]] TableStart headed_by(const SampleRow& header, std::size_t top,
                                     std::size_t data) const {
    std::size_t end = data, words = 0;
    for (; end + 1 < rows_.size() && is_annotation(rows_[end]); ++end)
      words += words_in(rows_[end]);
    if (typed_.size() == 1 || words == 1)
      end = end > data && is_units(rows_[data]) ? data + 1 : data;
    return {&header, top, end, names_in(header), misfits(header)};
  }
  [[nodiscard]] TableStart headed_by(std::size_t i) const { return headed_by(rows_[i], i, i + 1); }

  [[nodiscard]] TableStart guessed() const {
    const std::optional<std::size_t> names = names_above_data();
    if (sample_.is_plain()) {
      TableStart table = headed_by(0);
      if (names > 0U) table.lower_names = &rows_[*names];
      return table;
    }
    if (names) return headed_by(*names);
    const TableStart bare = without_header();
    const std::size_t top = bare.top;
    // Names may be partly numbers, as in "octane,900,902". Several such lines are settings.
    const auto is_mixed = [&](std::size_t i) {
      return rows_[i].cells.size() == sample_.width && misfits(rows_[i]) && rows_[i].filled() > 1 &&
             !rows_[i + 1].follows_gap && !is_prose(i);
    };
    if (top > 0 && is_mixed(top - 1) && (top == 1 || !is_mixed(top - 2))) return headed_by(top - 1);
    const SampleRow& row = rows_[top];
    if (options_.header == true || misfits(row) ||
        (row.values() == 0 && row.count(CellType::text) > 0))
      return headed_by(top);
    const auto is_numbered_alike = [&](const SampleRow& other) {
      return numbering_of(other) == numbering_of(row);
    };
    if (numbering_of(row) != Numbering::none && top + 1 < rows_.size() &&
        std::ranges::none_of(std::span(rows_).subspan(top + 1), is_numbered_alike)) {
      TableStart table = headed_by(top);
      if (numbering_of(row) == Numbering::series) table.doubt = TableStart::Doubt::numbered_names;
      return table;
    }
    const SampleRow* comment = top == 0 ? commented_names() : nullptr;
    return comment != nullptr ? headed_by(*comment, 0, 0) : bare;
  }

  /// The last comment, if it has a name per column; the one before it, if the last holds units.
  [[nodiscard]] const SampleRow* commented_names() const {
    const SampleRow* names = nullptr;
    for (std::size_t k = sample_.comments.size(); k-- > 0;) {
      const SampleRow* line = &sample_.comments[k];
      if (line->cells.size() != rows_[0].cells.size() || line->count(CellType::text) == 0) break;
      if (names != nullptr && count_words(*names, is_unit) < 2) break;
      names = line;
    }
    return names;
  }

  /// A number that could count the columns says nothing of their names.
  [[nodiscard]] std::size_t names_in(const SampleRow& row) const {
    if (wanted_.empty()) return 0;
    std::unordered_set<std::string> found;
    for (const Cell& cell : row.cells) {
      const double place = read_plain_number(cell.bare(), '.').value_or(0);
      if (place >= 1 && place <= double(row.cells.size())) continue;
      std::string name = folded(Cell{cell.bare(), cell.quoted}.text());
      if (wanted_.contains(name)) found.insert(std::move(name));
    }
    return found.size();
  }

  /// Takes another line for the header if it has more of the wanted names.
  void follow_wanted_names(TableStart& table) const {
    for (std::size_t i = options_.skip ? 1 : rows_.size();
         i-- > 0 && table.named < wanted_.size();) {
      if ((i <= first_ || !is_data(rows_[i])) && &rows_[i] != table.header &&
          names_in(rows_[i]) > table.named) {
        table = headed_by(&*std::ranges::find(rows_, rows_[i].text, &SampleRow::text) - &rows_[0]);
      }
    }
    for (const SampleRow& line : sample_.comments) {
      if (line.cells.size() == sample_.width && names_in(line) > table.named)
        table = headed_by(line, 0, 0);
    }
  }

  [[nodiscard]] bool has_data_above(const TableStart& table) const {
    std::size_t signs = 0;
    for (const SampleRow& row : std::span(rows_).first(table.top)) {
      const bool is_all_values = row.values() > 1 && row.count(CellType::text) == 0;
      const bool adjoins = table.header == nullptr && &row + 1 == &rows_[table.top] &&
                           row.cells.size() == sample_.width && row.values() > 1;
      signs += (is_all_values ? 1 : 0) +
               (is_data(row) && 2 * values_in(row) > typed_.size() ? 1 : 0) + (adjoins ? 2 : 0);
    }
    return signs > 1;
  }

  const Sample& sample_;
  const std::vector<SampleRow>& rows_;
  const ReadOptions& options_;
  std::unordered_set<std::string> wanted_;
  std::vector<TypedColumn> typed_;  ///< The columns that hold numbers or dates.
  std::size_t first_ = 0;           ///< The first row that is like the block of data.
};

}  // namespace

TableStart find_table_start(const Sample& sample, const ReadOptions& options) {
  return HeaderSearch(sample, options).start();
}

}  // namespace basisfit
