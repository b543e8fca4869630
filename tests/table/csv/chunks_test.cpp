// What is true of the first block need not hold later.

#include <fmt/format.h>

#include "table/reading.h"

namespace basisfit {
namespace {

using namespace std::string_literals;
using testing::EndsWith;

/// 5,000 rows like `usual`, far past what detection sees, and then `late` from line 5002 on.
class LateRows : public testing::TestWithParam<bool> {
 protected:
  static Outcome after(const std::string& usual, const std::string& late) {
    const std::string text = "x;y\n" + repeated(usual + "    \n", 5000) + late;
    const ReadOptions options = with(&ReadOptions::chunk_bytes, 8192U);
    return GetParam() ? read_paths({FedPipe(text).path()}, options) : read_text(text, options);
  }
};

INSTANTIATE_TEST_SUITE_P(, LateRows, testing::Bool(),
                         [](const auto& test) { return test.param ? "Pipe" : "File"; });

TEST_P(LateRows, MayBringLevelsAndLineBreaks) {
  const Outcome outcome = after("a;1", "\"b\n7;7\n\";2\nc;3");
  EXPECT_THAT(outcome.text, EndsWith("<a>|1\n<b\n7;7\n>|2\n<c>|3\n"));
  ASSERT_EQ(outcome.lines.size(), 5002U);
  EXPECT_EQ(outcome.lines.back(), 5005U);
}

TEST_P(LateRows, AreRefusedOnTheirOwnLine) {
  EXPECT_THAT(after("1;3", "oops;7\n").text, says({":5002:", "oops"}));
  EXPECT_THAT(after("1;3", "1;3;5\n").text, says({":5002:", "3 cells"}));
  EXPECT_THAT(after("1;3", "\"1;3\n2;5\n").text, says({":5002:", "quote"}));
  EXPECT_THAT(after("1;3", "1;3\0;5\n"s).text, says({":5002:", "NUL"}));
  EXPECT_THAT(after("1;3", "5%;3\n").text, says({":5002:", "has a %"}));
  EXPECT_THAT(after("a;3", "\xe9;3\n").text, says({":5002:", "--encoding"}));
}

TEST_P(LateRows, GetTheirMessages) {
  EXPECT_THAT(after("1;3", "2").warnings, says({":5002:", "1 cell"}));
  EXPECT_THAT(after("1;3", "5000;15000\n\n").text, says({":5002:", "--skip-footer 1"}));
  EXPECT_THAT(after("1;3", "Total;15000\nPage 1; of; 1\n").text, EndsWith("1|3\n1|3\n"));
  EXPECT_THAT(after("1;3", "x;y\n2;5\n").notes, says({":5002:", "header is repeated"}));
  EXPECT_THAT(after("a;3", "#b;5\n").text, says({":5002:", "--comment '#'"}));
}

TEST_P(LateRows, GiveAColumnItsKind) {
  EXPECT_THAT(after(";3", "2,5;5\n").text, EndsWith("?|3\n2.5|5\n"));
  EXPECT_THAT(after("NA;3", "a;5\n").text, EndsWith("?|3\n<a>|5\n"));
}

TEST_P(LateRows, SettleTheDecimalMark) {
  EXPECT_THAT(after("1;3", "1,234;3\n2,5;5\n").text, EndsWith("1|3\n1.234|3\n2.5|5\n"));
  EXPECT_THAT(after("1,234;3", "2,5;5\n").text, EndsWith("1.234|3\n2.5|5\n"));
  EXPECT_THAT(after("1,234;3", "2.5;5\n").text, EndsWith("1234|3\n2.5|5\n"));
  EXPECT_THAT(after("1;3", "1,234;5\n").text, says({":5002:", "--decimal"}));
  EXPECT_THAT(after("1.234;3", "2,5;5\n").text, EndsWith("1234|3\n2.5|5\n"));
}

TEST_P(LateRows, SettleTheOrderOfDayAndMonth) {
  EXPECT_THAT(after("01/02/2024;3", "13/02/2024;5\n").text,
              EndsWith("2024-02-01|3\n2024-02-13|5\n"));
  EXPECT_THAT(after("13/02/2024;3", "02/13/2024;5\n").text, says({":5002:", "--date-format"}));
}

TEST(Chunks, MayEndAtAnyByte) {
  const std::string text =
      "g,y\r\na,1\r\n\"b\"\"\r\n\",2\r\r\n\xef\xbb\xbf"
      "c,3\n5\",4";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    const ReadOptions options = with(&ReadOptions::chunk_bytes, size);
    const Outcome outcome = read_text(text, options);
    EXPECT_EQ(outcome.text, "g|y\n<a>|1\n<b\"\r\n>|2\n<\ufeffc>|3\n<5\">|4\n") << size;
    EXPECT_THAT(outcome.lines, testing::ElementsAre(2, 3, 6, 7)) << size;
    EXPECT_THAT(read_paths({FedPipe(text + "x").path()}, options).text, says({":7:", "4x"}))
        << size;
  }
}

// The ends of a file's chunks are guessed, and a line break in quotes or a long row defeats that.
TEST(Chunks, AreTheSameFromAFileAndAPipe) {
  const auto first_lines = [](const std::string& path, std::size_t chunk_bytes) {
    Table table({std::make_shared<Source>(path)}, with(&ReadOptions::chunk_bytes, chunk_bytes));
    std::vector<std::uint64_t> lines;
    table.scan({{1}}, [&](const std::shared_ptr<const Block>& block) {
      lines.push_back(block->first_line);
      return Work();
    });
    return lines;
  };
  const std::string rows = repeated("a,1\n\"b,c\",22\r\n", 20);
  Scratch scratch;
  for (const std::string& odd : {""s, "\"" + repeated("d,3\n", 30) + "\",4\n",
                                 repeated("e", 90) + ",5\n", repeated("f,6\r", 30)}) {
    const std::string text = fmt::format("g,y\n{0}{1}{0}{1}{0}", rows, odd);
    const std::string path = scratch.write("d", text);
    for (std::size_t size = 30; size < 130; size += 7) {
      const std::vector<std::uint64_t> lines = first_lines(path, size);
      EXPECT_GT(lines.size(), 6U);
      EXPECT_EQ(lines, first_lines(FedPipe(text).path(), size)) << odd << size;
    }
  }
}

class ManyChunks : public testing::Test {
 protected:
  /// The numbers from 0 to 399, and then `tail`.
  Table counting(const std::string& tail = "") {
    std::string text = "y\n";
    for (int i = 0; i < 400; ++i) text += fmt::format("{}\n", i);
    return {{std::make_shared<Source>(scratch_.write(std::to_string(++files_), text + tail))},
            with(&ReadOptions::chunk_bytes, 100U)};
  }

 private:
  Scratch scratch_;
  int files_ = 0;
};

TEST_F(ManyChunks, GiveTheSameBlocksInOrderHoweverTheyAreRead) {
  const auto blocks_of = [](Table& table, std::size_t in_flight) {
    std::vector<std::vector<double>> blocks;
    const Admit admit = [&](const std::shared_ptr<const Block>& block) -> Work {
      return [&, block]() -> Collect {
        return [&, block] { blocks.emplace_back(block->values.begin(), block->values.end()); };
      };
    };
    table.scan({{0}}, admit, in_flight);
    return blocks;
  };
  Table serial = counting();
  Table parallel = counting();
  const auto blocks = blocks_of(serial, 1);
  EXPECT_FALSE(serial.is_shorter_than(100));
  EXPECT_TRUE(serial.is_shorter_than(1 << 30));
  EXPECT_GT(blocks.size(), 10U);
  EXPECT_EQ(blocks_of(parallel, 8), blocks);
  EXPECT_EQ(blocks_of(parallel, 8), blocks) << "from the cache";
}

TEST_F(ManyChunks, ThrowTheFirstErrorInTheData) {
  Table table = counting("first\n" + repeated("later\n", 100));
  const Admit idle = [](const auto&) { return Work(); };
  EXPECT_THAT(error_of([&] { table.scan({{0}}, idle); }), says({":402:", "first"}));
  const Admit failing = [](const std::shared_ptr<const Block>& block) -> Work {
    return [block]() -> Collect {
      if (block->values.back() == 399 || block->values.back() < 300) return {};
      throw Error("in the work");
    };
  };
  EXPECT_THAT(error_of([&] { table.scan({{0}}, failing); }), says({"in the work"}));
}

}  // namespace
}  // namespace basisfit
