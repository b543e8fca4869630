#include <zlib.h>

#include <cmath>
#include <map>

#include "table/reading.h"

namespace basisfit {
namespace {

using namespace std::string_literals;

std::string gzipped(const std::string& text) {
  Scratch scratch;
  gzFile file = gzopen(scratch.path("packed").c_str(), "wb1");
  gzwrite(file, text.data(), unsigned(text.size()));
  gzclose(file);
  return scratch.read("packed");
}

TEST(Encoding, IsNeverGuessed) {
  EXPECT_THAT(shown("caf\xe9,y\n1,3\n"), says({"1.csv:1:", "--encoding"}));
  EXPECT_THAT(shown("g,y\na,1\ncaf\xe9,3\n"), says({"1.csv:3:", "--encoding"}));
  EXPECT_THAT(shown("x,y\n1,1\n2\xb0,3\n"), says({"1.csv:3:", "--encoding"}));
  EXPECT_THAT(shown("\xff\xfey\0\n\0"s), says({"--encoding utf-16"}));
  EXPECT_THAT(shown("y\0\n\0"s), says({"--encoding"}));
}

TEST(Encoding, CanBeGiven) {
  const auto encoding = [](const char* name) { return with(&ReadOptions::encoding, name); };
  EXPECT_EQ(shown("caf\xe9,y\n1,3\n", encoding("latin1")), "café|y\n1|3\n");
  EXPECT_EQ(shown("\xff\xfe\xe9\0\n\0007\0"s, encoding("utf-16le")), "é\n7\n");
  EXPECT_THAT(shown("y\0\n\0007"s, encoding("utf-16le")), says({"byte 5", "--encoding"}));
  EXPECT_THAT(shown("y\n1\n", encoding("klingon")), says({"--encoding", "klingon"}));
}

TEST(Encoding, GivesUpItsLastLetter) {
  // This converter waits for an accent after each letter.
  EXPECT_EQ(shown("y,g\n1,ba", with(&ReadOptions::encoding, "cp1258")), "y|g\n1|<ba>\n");
}

TEST(Encoding, KeepsCharactersWholeAcrossReads) {
  const std::string text = "g,y\n" + repeated("\x82\xa0,1\n", 30'000);
  EXPECT_TRUE(shown(text, with(&ReadOptions::encoding, "shift_jis")) ==
              "g|y\n" + repeated("<あ>|1\n", 30'000));
}

TEST(KeptLevels, AreTheSameWhetherBlocksListThemOrFindThemKnown) {
  std::string text = "g,y\n";
  Texts cells, firsts;
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t i = 0; i < 20'000; ++i) {
    // New levels keep coming, among ever more repeats.
    cells.push_back(i % 101 == 0 ? "" : "level " + std::to_string(i * i % (300 + i / 100)));
    text += (i % 7 == 0   ? '"' + cells.back() + '"'
             : i % 7 == 1 ? ' ' + cells.back()
                          : cells.back()) +
            ",1\n";
    if (!cells.back().empty() && counts[cells.back()]++ == 0) firsts.push_back(cells.back());
  }
  const std::vector<Field> fields{{0, Reading::category}, {1, Reading::number}};
  for (const bool keeps_rows : {true, false}) {
    const FedPipe pipe(text);
    Table table({std::make_shared<Source>(pipe.path())}, with(&ReadOptions::chunk_bytes, 8000U));
    keeps_rows ? table.keep(fields) : table.keep_levels(fields);
    for (int pass = 0; pass < 2; ++pass) {
      Texts read;
      table.scan(fields, [&](const std::shared_ptr<const Block>& block) {
        for (std::size_t row = 0; row < block->rows(); ++row) {
          const double code = block->row(row)[0];
          read.push_back(std::isnan(code) ? "" : firsts.at(static_cast<std::size_t>(code)));
        }
        return Work();
      });
      EXPECT_TRUE(read == cells);
      ASSERT_EQ(table.levels(0), firsts);
      for (std::size_t k = 0; k < firsts.size(); ++k)
        ASSERT_EQ(table.rows_by_level(0)[k], counts[firsts[k]]) << k;
    }
  }
}

TEST(Gzip, IsKnownByItsContent) {
  const std::string members = gzipped("x,y\n1,") + gzipped("3\n2,5\n");
  EXPECT_EQ(shown(members), "x|y\n1|3\n2|5\n");
  EXPECT_EQ(read_paths({FedPipe(members).path()}).text, "x|y\n1|3\n2|5\n");
}

TEST(Gzip, MayBePaddedWithZeros) {
  EXPECT_EQ(shown(gzipped("x,y\n1,3\n") + std::string(70'000, '\0')), "x|y\n1|3\n");
  EXPECT_THAT(shown(gzipped("x,y\n1,3\n") + "\0\0more rows"s), says({"damaged"}));
}

TEST(Gzip, ThatIsCutShortOrDamagedIsAnError) {
  std::string packed = gzipped("x,y\n" + repeated("1,3\n2,5\n", 20'000));
  const ReadOptions options = with(&ReadOptions::chunk_bytes, 40'000U);
  for (const std::size_t size : {std::size_t{5}, packed.size() / 2, packed.size() - 1}) {
    EXPECT_THAT(shown(packed.substr(0, size), options), says({"1.csv", "truncated"})) << size;
  }
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(shown(packed, options), says({"1.csv", "damaged"}));
}

TEST(Source, ThatIsNoTableIsNamedForWhatItIs) {
  const Scratch scratch;
  EXPECT_THAT(read_paths({scratch.folder()}).text, says({"is a folder"}));
  EXPECT_THAT(read_paths({scratch.path("absent")}).text, says({"absent", "No such file"}));
  EXPECT_THAT(shown("PK\x03\x04 and more"), says({"spreadsheet", "CSV"}));
  EXPECT_THAT(shown("\177ELF\2\1\0\0"s), says({"binary"}));
  EXPECT_THAT(shown(""), says({"1.csv", "empty"}));
  EXPECT_THAT(shown("\n# nothing\n"), says({"1.csv", "empty"}));
}

TEST(Limits, ARecordHasAtMost16MiB) {
  const std::string rows = "g,y\n" + repeated("a,1\n", 10'000);
  const std::string cell(16 << 20, 'a');
  EXPECT_THAT(shown(cell), says({"1.csv:1:", "16 MiB"}));
  EXPECT_THAT(shown(rows + "\"\n" + cell + cell), says({"1.csv:10002:", "16 MiB", "quote"}));
  EXPECT_EQ(read_text(rows + cell.substr(5) + ",2\nb\n", {}, {"y"}).lines.size(), 10'002U);
}

TEST(Limits, ATableHasAtMostAMillionColumns) {
  EXPECT_THAT(shown("y" + std::string(1'000'000, ',')), says({"1.csv:1:", "1000001 columns"}));
}

TEST(SeveralFiles, AreMatchedByNameEachInItsOwnDialect) {
  const Outcome outcome = read_texts({"x,y\n1.5,3\n", "", "Title here\nY;z;x\n9;0;4,5\n"});
  EXPECT_EQ(outcome.text, "x|y\n1.5|3\n4.5|9\n");
  EXPECT_THAT(outcome.notes, says({"not read: \"z\""}));
  EXPECT_THAT(outcome.warnings, says({"empty", "2.csv"}));
}

TEST(SeveralFiles, MustAllHaveTheColumnsThatAreUsed) {
  const std::vector<std::string> texts{"x,y\n1,3\n", "z,y\n2,5\n"};
  EXPECT_THAT(read_texts(texts).text, says({"2.csv has no column \"x\""}));
  EXPECT_EQ(read_texts(texts, {}, {"y"}).text, "y\n3\n5\n");
}

TEST(SeveralFiles, ShareTheKindsOfTheirColumns) {
  EXPECT_EQ(read_texts({"x,y\n,3\n", "x,y\n2,5\n"}).text, "x|y\n?|3\n2|5\n");
  EXPECT_THAT(read_texts({"x,y\nlost,3\n", "x,y\n2,5\n4,9\n"}).text, says({"1.csv:2:", "lost"}));
}

TEST(SeveralFiles, MustNotDisagreeOnWhatNumbersMean) {
  EXPECT_THAT(read_texts({"x,y\n42%,3\n", "x,y\n0.42,5\n"}).text, says({"2.csv", "\"%\""}));
  const std::vector<std::string> texts{"x\ty\n2,5\t3\n", "x\ty\n1.234\t5\n"};
  EXPECT_THAT(read_texts(texts).text, says({"2.csv", "--decimal"}));
  EXPECT_THAT(read_texts({texts[1], texts[0]}).text, says({"2.csv", "--decimal"}));
  EXPECT_EQ(read_texts(texts, with(&ReadOptions::decimal, ',')).text, "x|y\n2.5|3\n1234|5\n");
}

}  // namespace
}  // namespace basisfit
