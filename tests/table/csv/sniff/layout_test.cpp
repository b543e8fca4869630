// Seeded random tables read back cell for cell, bare or wrapped in titles, units and comments.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/random.h"
#include "table/dates.h"
#include "table/reading.h"

namespace basisfit {
namespace {

/// Columns that could mislead a reader: years, even steps, counts and words like names or units.
class RandomTable {
 public:
  explicit RandomTable(std::uint64_t seed) : draws_(seed, Random::Purpose::sample) {
    delimiter = ",,;\t| "[below(6)];
    std::vector<std::string> unused{"city", "rent",  "m",  "kg",  "t",    "value",
                                    "Year", "total", "x1", "a_b", "größe"};
    std::vector<int> kinds(1 + below(6));
    for (int& kind : kinds) {
      kind = below(9);
      names.push_back(unused[below(unused.size())]);
      std::erase(unused, names.back());
    }
    kinds[below(kinds.size())] = below(6);  // Some column holds numbers.
    if (kinds.size() == 1) delimiter = ',';
    shown = fmt::format("{}\n", fmt::join(names, "|"));
    for (int row = 0, count = 2 + below(below(2) == 0 ? 6 : 60); row < count; ++row) {
      std::vector<std::string> written, read;
      for (const int kind : kinds) {
        written.push_back(cell(kind, row, int(written.size())));
        read.push_back(kind > 6 ? "<" + written.back() + ">" : written.back());
        if (row > 1 && kinds.size() > 1 && below(15) == 0)
          std::tie(written.back(), read.back()) = std::pair("NA", "?");
        if (kind == 3 && delimiter == ';') std::ranges::replace(written.back(), '.', ',');
      }
      rows.push_back(line(written));
      shown += fmt::format("{}\n", fmt::join(read, "|"));
    }
    starts_with_values = kinds[0] <= 6;
    std::vector<std::string> units;
    units.reserve(kinds.size());
    for (const int kind : kinds)
      units.push_back(kind > 6 ? "-" : one_of({"mm", "m/s", "(s)", "%RH", "°C"}));
    unit_row = line(units);
  }

  int below(std::size_t count) { return int(draws_.below(count)); }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  [[nodiscard]] std::string line(const std::vector<std::string>& cells) const {
    return fmt::format("{}\n", fmt::join(cells, std::string{delimiter}));
  }

  char delimiter;
  bool starts_with_values;
  std::vector<std::string> names, rows;
  std::string unit_row, shown;

 private:
  std::string cell(int kind, int row, int column) {
    switch (kind) {
      case 0:
        return std::to_string(1800 + below(400));
      case 1:
        return std::to_string(row == 0 ? 10 * (column + 1) : below(2000));
      case 2:
        return std::to_string(1 + below(5));
      case 3:
        return fmt::to_string((below(20'000) - 10'000) / 100.0);
      case 4:
        return std::to_string(row + 1);
      case 5:
        return std::to_string(below(7) - 3);
      case 6:
        return iso_date(19'000 + below(3000));
      case 7:
        return one_of({"A", "B", "m", "kg", "city", "Total"});
      default:
        return fmt::format("r{}", row);
    }
  }

  Random draws_;
};

TEST(Layout, OfAPlainTableIsNeverMistaken) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const RandomTable table(seed);
    const std::string text =
        fmt::format("{}{}", table.line(table.names), fmt::join(table.rows, ""));
    ASSERT_EQ(shown(text), table.shown) << "seed " << seed << "\n" << text;
  }
}

TEST(Layout, OfAWrappedTableIsFound) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    RandomTable table(seed);
    std::string text = table.one_of({"", "# made by a logger, run 7\n", "% one\n% two\n"});
    if (table.names.size() > 1) {
      text += table.one_of(
          {"", "Monthly report\n", "Readings, March 2024\n\n",
           table.line({"Source", "Lab"}) + "\n" + table.line({"Updated", "today"}) + "\n"});
    }
    text += table.line(table.names) + (table.below(2) == 0 ? table.unit_row : "");
    for (const std::string& row : table.rows) {
      text += row + table.one_of({"", "", "", "", "", table.names.size() > 1 ? "\n" : ""});
      if (table.starts_with_values && table.below(10) == 0) text += "#" + row;
    }
    const ReadOptions named = with(&ReadOptions::wanted, std::vector{table.names.back()});
    ASSERT_EQ(shown(text, named), table.shown) << "seed " << seed << "\n" << text;
    // Between spaces, a title may be as wide as the table, and only the names tell which is which.
    if (table.delimiter == ' ' && table.names.size() < 4) continue;
    ASSERT_EQ(shown(text), table.shown) << "seed " << seed << "\n" << text;
  }
}

}  // namespace
}  // namespace basisfit
