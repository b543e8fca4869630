// The vector code against the plain code and fast_float, for each instruction set at hand.

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "support/instruction_set.h"
#include "table/csv/both_parsers.h"
#include "table/csv/decimals.h"
#include "table/numbers.h"
#include "table/reading.h"

namespace basisfit {
namespace {

class VectorCode : public testing::TestWithParam<InstructionSet> {
 protected:
  VectorCode() { use_instruction_set(GetParam()); }
  ~VectorCode() override { use_instruction_set(supported_instruction_sets().back()); }

  std::size_t below(std::size_t count) { return random_() % count; }

  std::string digits(std::size_t count) {
    std::string text;
    while (text.size() < count) text += char('0' + below(10));
    return text;
  }

  /// Checks that each cell gets fast_float's bits or is declined. Returns the share that is read.
  static double share_read(const std::vector<std::string>& cells, char decimal = '.') {
    std::string text(40, '7');
    for (const std::string& cell : cells) text += ";" + cell;
    const CellIndex index = CellIndex::of(text, ';').value();
    const std::uint32_t* const before = index.record(0).bounds + 1;
    std::vector<double> values(cells.size() + CellIndex::kMostLanes);
    read_decimals({text.data(), before, before + 1, cells.size()}, decimal, values.data());
    double read = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(values[i])) continue;
      ++read;
      const double expected =
          read_plain_number(Cells(cells[i], ';').next().raw, decimal).value_or(NAN);
      if (std::bit_cast<std::uint64_t>(values[i]) != std::bit_cast<std::uint64_t>(expected)) {
        ADD_FAILURE() << fmt::format("{} is read as {}, not {}", cells[i], values[i], expected);
        break;
      }
    }
    return read / double(cells.size());
  }

  std::mt19937_64 random_{1};
};

constexpr std::array kSetNames{"Baseline", "Sse4", "Avx2", "Avx512"};
INSTANTIATE_TEST_SUITE_P(, VectorCode, testing::ValuesIn(supported_instruction_sets()),
                         [](const auto& test) { return kSetNames.at(std::size_t(test.param)); });

TEST_P(VectorCode, ReadsShortDecimalsAsTheNearestDouble) {
  for (const char decimal : {'.', ','}) {
    std::vector<std::string> cells(50'000);
    for (std::string& cell : cells) {
      cell = digits(1 + below(16));
      if (cell.size() < 16 && below(8) > 0) cell.insert(below(cell.size() + 1), 1, decimal);
      if (below(2) == 0 && cell.size() < 16) cell.insert(0, "-");
      if (below(8) == 0) cell = fmt::format("\"{}\"", cell);
    }
    const double share = share_read(cells, decimal);
    EXPECT_TRUE(share == 1 || GetParam() == InstructionSet::baseline) << share;
  }
}

TEST_P(VectorCode, ReadsCellsOfOneWordAndNoFaultyOnes) {
  for (const std::size_t most_digits : {3, 8}) {
    std::vector<std::string> cells(50'000);
    for (std::string& cell : cells) {
      cell = digits(1 + below(most_digits));
      if (below(4) > 0) cell.insert(below(cell.size() + 1), ".");
      if (below(2) == 0) cell.insert(0, "-");
    }
    const double share = share_read(cells);
    EXPECT_TRUE(share == 1 || GetParam() == InstructionSet::baseline) << share;
    for (std::string& cell : cells) {
      cell.resize(std::min<std::size_t>(cell.size(), 8));
      cell[below(cell.size())] = "..--/:e \xb0"[below(9)];
      if (below(9) == 0) cell.clear();
    }
    share_read(cells);
  }
}

TEST_P(VectorCode, ReadsLongDecimalsAsTheNearestDouble) {
  std::vector<std::string> cells(100'000);
  std::normal_distribution<double> normal;
  for (std::string& cell : cells)
    cell = fmt::format("{:.17g}", normal(random_) * std::pow(10, below(12)));
  const double share = share_read(cells);
  EXPECT_TRUE(share > 0.99 || GetParam() < InstructionSet::avx2) << share;
  for (std::string& cell : cells) {
    cell = std::string(below(2) * below(16), '0') + digits(14 + below(8));
    if (below(8) > 0) cell.insert(below(cell.size() + 1), ".");
  }
  share_read(cells);
}

TEST_P(VectorCode, RoundsRightAtAndNearHalfwayPoints) {
  std::vector<std::string> cells;
  for (int i = 0; i < 20'000; ++i) {
    // An odd number of 54 bits is halfway between two doubles, and so are its halves.
    const std::uint64_t odd = random_() >> 10 | 1ULL << 53 | 1;
    const std::size_t places = below(4);
    const std::uint64_t tie = odd * std::array{1U, 5U, 25U, 125U}.at(places);
    for (const std::uint64_t near : {tie - 1, tie, tie + 1, 10 * odd - 1, 100 * odd + 1}) {
      cells.push_back(std::to_string(near));
      cells.back().insert(cells.back().size() - places, ".");
    }
  }
  const double share = share_read(cells);
  EXPECT_TRUE(share > 0.5 || GetParam() < InstructionSet::avx2) << share;
}

TEST_P(VectorCode, ReadsNothingThatIsNoDecimal) {
  EXPECT_EQ(share_read({"", "-", ".", "-.", "\"\"", "--1", "1-", "1.2.3", "1,5", " 1", "1e3", "1/2",
                        "1:2", "1.234567890123456.7", "1.1.234567890123456789"}),
            0);
  std::vector<std::string> cells(50'000);
  for (std::string& cell : cells) {
    cell = digits(1 + below(34));
    for (std::size_t i = below(3); i > 0; --i) cell[below(cell.size())] = "..-,/:e \xb0"[below(9)];
  }
  share_read(cells);
}

TEST_P(VectorCode, ParsesAsThePlainParserDoes) {
  const std::vector<std::string> numbers{
      "1", "-2.5", "\"7\"", "", "NA", " 3 ", "1e3", "-99", "0.12345678901234567"};
  const std::vector<std::string> words{"a",  "\"b,c\"", "\"d\"\"\"", "\"\"",
                                       "Na", " a",      "#e",        "a long name"};
  const std::vector<std::string> noise{"\"", ",", "\n", "\r", "\r\n", " ", "x", {'\0'}, "\xff"};
  Scratch scratch;
  const auto source = std::make_shared<Source>(scratch.write("d", ""));
  int indexed = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string line_end = below(2) == 0 ? "\n" : "\r\n";
    std::string chunk;
    // Long chunks are scanned and read in several steps, and their first quote may come late.
    const bool is_long = trial % 10 == 0;
    for (std::size_t row = is_long ? below(400) : 0; row > 0; --row)
      chunk += fmt::format("a,{},-0.{},2024-02-01\n", digits(1 + below(20)), digits(1 + below(9)));
    for (std::size_t row = below(is_long ? 400 : 30); row > 0; --row) {
      chunk += fmt::format("{},{},{},2024-01-{:02}{}{}", words[below(words.size())],
                           numbers[below(numbers.size())], numbers[below(numbers.size())],
                           1 + below(31), below(9) == 0 ? "," : "", line_end);
      if (below(60) == 0) chunk += below(2) == 0 ? "short,1" + line_end : line_end;
    }
    if (below(2) == 0) chunk.insert(below(chunk.size() + 1), noise[below(noise.size())]);
    if (below(4) == 0) chunk.resize(below(chunk.size() + 1));
    const BothParsers parsed(source, chunk);
    if (!parsed.by_index) continue;
    ++indexed;
    ASSERT_EQ(parsed.by_index, parsed.plainly) << chunk;
  }
  EXPECT_GT(indexed, 900);
}

TEST_P(VectorCode, FindsEveryGap) {
  const std::vector<std::string> gaps{"", "\"\"", "NA", "\"NA\"", " ", "?"};
  const std::vector<std::string> numbers{"1", "-2.5", "\"7\"", "3 ", "4.", "\"5 \""};
  std::string text = "a,b,day,y\n1,2,2024-01-30,3\n";
  std::vector<std::uint32_t> expected;
  for (std::uint32_t row = 1; row < 1000; ++row) {
    std::array<std::string, 3> cells{numbers[below(numbers.size())], numbers[below(numbers.size())],
                                     below(2) == 0 ? "2024-01-30" : "\"2024-01-30\""};
    if (below(5) == 0) {
      cells.at(below(3)) = gaps[below(gaps.size())];
      expected.push_back(row);
    }
    text += fmt::format("{},1\n", fmt::join(cells, ","));
  }
  Scratch scratch;
  Table table({std::make_shared<Source>(scratch.write("d", text))}, {});
  std::vector<std::uint32_t> found;
  table.scan({{0}, {1}, {2, Reading::date}, {3}}, [&](const std::shared_ptr<const Block>& block) {
    found = block->incomplete;
    return Work();
  });
  EXPECT_EQ(found, expected);
}

// The scanner carries its state from each 64 bytes to the next, and from each 4,096.
TEST_P(VectorCode, JudgesQuotesAndLineEndsAlikeAtEveryOffset) {
  const std::vector<std::pair<std::string, bool>> endings{
      {",\"a,\"\"b\",c\r\n", true}, {",\"a\"b,c\n", false},   {"\"a\",b,c\n", false},
      {",a\rb,c\n", false},         {",\"a\nb\",c\n", false}, {{',', '\0', ',', '\n'}, false}};
  for (const std::size_t boundary : {64, 4096, 8192}) {
    for (std::size_t start = boundary - 16; start <= boundary + 2; ++start) {
      for (const auto& [ending, is_plain] : endings) {
        const std::string text = std::string(start, 'x') + ending + repeated("1,2,3\n", 800);
        const std::optional<CellIndex> index = CellIndex::of(text, ',');
        ASSERT_EQ(index.has_value(), is_plain) << ending << " at " << start;
        if (!index) continue;
        ASSERT_EQ(index->lines(), 801U);
        ASSERT_EQ(index->record(0).cells, 3U);
        ASSERT_EQ(index->record(0).cell(1).text(), "a,\"b");
      }
    }
  }
}

TEST_P(VectorCode, FindsLinesWhoseCellsAreEqualOnlyOnAverage) {
  const std::string text = "1,2\n3\n4,5,6\n7,8";
  const CellIndex index = CellIndex::of(text, ',').value();
  std::vector<std::string_view> lines;
  for (std::size_t k = 0; k < index.lines(); ++k) lines.push_back(index.record(k).text());
  EXPECT_THAT(lines, testing::ElementsAre("1,2", "3", "4,5,6", "7,8"));
}

}  // namespace
}  // namespace basisfit
