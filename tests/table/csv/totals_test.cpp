#include <fmt/format.h>

#include "table/reading.h"

namespace basisfit {
namespace {

const std::string kShops = "g,x,y\na,1.5,3\nb,2.25,7\nc,4,8\nd,5,12\ne,9,20\n";

std::size_t rows_in(const std::string& text, const ReadOptions& options = {}) {
  const Outcome outcome = read_text(text, options);
  EXPECT_THAT(outcome.text, testing::Not(testing::StartsWith("error"))) << text;
  return outcome.lines.size();
}

TEST(Totals, WithALabelAreLeftOutWithWhatFollows) {
  for (const char* footer : {"Total,21.75,50\n", "Summe,,50\nPage 1, of, 1, \"today\n",
                             "Mean,4.35,10\nSD,2.9,6.4\n", "Every shop,21.75,50\n"}) {
    EXPECT_EQ(rows_in(kShops + footer), 5U) << footer;
    EXPECT_THAT(read_text(kShops + footer).notes, says({"1.csv:7:", "--skip-footer 0"})) << footer;
  }
  EXPECT_EQ(shown("x,y\n1,3\n2,6\n4,5\nTotal,14\n"), "x|y\n1|3\n2|6\n4|5\n");
  EXPECT_EQ(rows_in("g;x\na;1.200,5\nb;800,25\nc;30\nGesamt;2.030,75\n"), 3U);
  EXPECT_EQ(rows_in(kShops + "Total,21.75,50\n", with(&ReadOptions::skip_footer, 0U)), 6U);
}

TEST(Totals, WithoutALabelAreErrors) {
  EXPECT_THAT(shown(kShops + ",21.75,50\nPage 1,,\n"),
              says({"1.csv:7:", "--skip-footer 2", "--skip-footer 0"}));
  EXPECT_THAT(shown(kShops + "a,21.75,50\n"), says({"1.csv:7:", "--skip-footer 1"}));
}

TEST(Totals, AreNotSeenInALabelOrInChanceSums) {
  EXPECT_EQ(rows_in(kShops + "Total,30,90\n"), 6U);
  EXPECT_EQ(rows_in("x,y\n1,2\n2,4\n3,6\n6,12\n"), 4U);
  EXPECT_EQ(rows_in("x,y\n0,0\n1,1\n0,0\n0,0\n1,1\n"), 5U);
  EXPECT_EQ(rows_in("who,a,b\np,1,2\nq,5,4\nr,2,1\ns,4,5\nt,3,3\n"), 5U);
}

TEST(Totals, OfGroupsOrAtTheTopNeedACondition) {
  const std::string groups = "g,x\na,1.5\nb,2.25\nTotal,3.75\nc,4\nd,5.5\nTotal,9.5\n";
  const ReadOptions options =
      with(&ReadOptions::where, std::vector<Condition>{{"g", "!=", "Total"}});
  EXPECT_THAT(shown(groups), says({"1.csv:4:", "--where 'g!=Total'"}));
  EXPECT_EQ(rows_in(groups, options), 4U);
  EXPECT_EQ(rows_in(groups + "Grand total,13.25\n", options), 4U);
  EXPECT_THAT(shown(groups, with(&ReadOptions::where, std::vector<Condition>{{"x", ">", "2"}})),
              says({"1.csv:4:"}));
  EXPECT_THAT(shown("g,x\nWorld,15.25\na,1.5\nb,2.25\nc,4\nd,3\ne,2.5\nf,2\n"),
              says({"1.csv:2:", "'g!=World'"}));
}

TEST(Totals, AreFoundWhereverTheChunksEnd) {
  for (int rows = 6000; rows < 6400; rows += 57) {
    std::string text = "g,y\n";
    for (int i = 1; i <= rows; ++i) text += fmt::format("shop {:05},{}\n", i, i);
    text += fmt::format("Everywhere,{}\nPage 1,\n", rows * (rows + 1) / 2);
    const ReadOptions options = with(&ReadOptions::chunk_bytes, 4096U);
    EXPECT_EQ(rows_in(text, options), std::size_t(rows));
    EXPECT_EQ(read_paths({FedPipe(text).path()}, options).lines.size(), std::size_t(rows));
  }
}

TEST(Totals, OfMoreRowsThanAShardHasAreErrors) {
  EXPECT_THAT(shown(kShops + "Total,900,2000\n", with(&ReadOptions::may_be_cut, true)),
              says({"1.csv:7:", "--where"}));
}

TEST(Where, ComparesNumbersDatesAndText) {
  const auto lines = [](const std::vector<Condition>& where) {
    return read_text(
               "x;day;g\n1,5;30.01.2024;North\n2,5;01.02.2024;north\n;02.02.2024;South\n4;03.02."
               "2024;\n",
               with(&ReadOptions::where, where))
        .lines;
  };
  using testing::ElementsAre;
  EXPECT_THAT(lines({{"x", ">", "2"}}), ElementsAre(3, 5));
  EXPECT_THAT(lines({{"x", "!=", "4.0"}}), ElementsAre(2, 3));
  EXPECT_THAT(lines({{"day", "<=", "2024-02-02"}, {"g", "=", "NORTH"}}), ElementsAre(2, 3));
  EXPECT_THAT(lines({{"g", "!=", "north"}}), ElementsAre(4));
}

}  // namespace
}  // namespace basisfit
