#include "table/reading.h"

namespace basisfit {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::StartsWith;
using Names = std::vector<std::string>;

constexpr const char* kPlain = "x|y\n1|3\n2|5\n4|9\n";

TEST(Separator, IsDetected) {
  for (const char* text :
       {"x,y\n1,3\n2,5\n4,9\n", "x\ty\n1\t3\n2\t5\n4\t9\n", "x;y\n1;3\n2;5\n4;9\n", kPlain,
        "  x   y\n  1   3\n 2 \t5 \n4 9\n", "x , y\n1 , 3\n 2,5 \n4,\t9\n"}) {
    const Outcome outcome = read_text(text);
    EXPECT_EQ(outcome.text, kPlain) << text;
    EXPECT_EQ(outcome.notes + outcome.warnings, "") << text;
  }
}

TEST(Separator, IsNotTakenFromInsideValues) {
  EXPECT_EQ(shown("1,5;2,5\n3,5;4,5\n"), "col1|col2\n1.5|2.5\n3.5|4.5\n");
  EXPECT_EQ(shown("1,5 2,5\n3,5 4,5\n"), "col1|col2\n1.5|2.5\n3.5|4.5\n");
  EXPECT_EQ(shown("mass, kg\ty\n1,5\t2\n2,5\t3\n"), "mass, kg|y\n1.5|2\n2.5|3\n");
  EXPECT_EQ(shown("tags,y\na;b,1\nc;d,2\n"), "tags|y\n<a;b>|1\n<c;d>|2\n");
  EXPECT_EQ(shown("home town\nNew York\nSan Diego\n"), "home town\n<New York>\n<San Diego>\n");
}

TEST(Separator, IsTheOneThatSetsTheNumbersApart) {
  EXPECT_EQ(shown("1  3\t\"a b\"\n2  5\t\"c d\"\n"), "col1|col2|col3\n1|3|<a b>\n2|5|<c d>\n");
}

TEST(Separator, IsNotTakenFromTheLinesOfQuotedCells) {
  EXPECT_EQ(shown("x\tg\n0,5\t\"a\nb,c\nd,e\nf,g\"\n"), "x|g\n0.5|<a\nb,c\nd,e\nf,g>\n");
}

TEST(Separator, CanBeGiven) {
  EXPECT_EQ(shown("x:y\n1:3\n2:5\n4:9\n", with(&ReadOptions::delimiter, ':')), kPlain);
  EXPECT_EQ(shown("sep=:\nx:y\n1:3\n2:5\n4:9\n"), kPlain);
}

TEST(Quotes, HoldSeparatorsQuotesAndLineBreaks) {
  const Outcome outcome =
      read_text("\"a,b\",y\n\"say \"\"hi\"\"\",\"1\"\n\"p\r\nq\nr\",2\n5\",3\n");
  EXPECT_EQ(outcome.text, "a,b|y\n<say \"hi\">|1\n<p\r\nq\nr>|2\n<5\">|3\n");
  EXPECT_THAT(outcome.lines, ElementsAre(2, 3, 6));
}

TEST(Quotes, ThatAreLeftOpenSwallowNoRows) {
  EXPECT_THAT(shown("x,y\n1,3\n\"2,5\n3,7\n"), says({"1.csv:3:", "quote"}));
  EXPECT_THAT(shown("g,y\na,3\n\"b,5\nc,7\n\"d\",9\n"), says({"1.csv:3:", "quote"}));
}

TEST(LineEnds, MayBeOfAnyKind) {
  for (const char* text : {"x,y\r\n1,3\r\n2,5\r\n4,9\r\n", "x,y\r1,3\r2,5\r4,9\r",
                           "x,y\r1,3\n2,5\r\n4,9", "\xef\xbb\xbf\"x\",y\n1,3\n2,5\n4,9"}) {
    const Outcome outcome = read_text(text);
    EXPECT_EQ(outcome.text, kPlain) << text;
    EXPECT_THAT(outcome.lines, ElementsAre(2, 3, 4)) << text;
  }
}

TEST(Header, IsAbsentIfTheFirstRowFitsTheRest) {
  const Outcome outcome = read_text("1,3\n2,5\n");
  EXPECT_EQ(outcome.text, "col1|col2\n1|3\n2|5\n");
  EXPECT_THAT(outcome.notes, says({"1.csv:1:", "first row is data", "--header"}));
  EXPECT_EQ(shown("red,3\nblue,5\n"), "col1|col2\n<red>|3\n<blue>|5\n");
  EXPECT_EQ(shown("NA,3\n2,5\n"), "col1|col2\n?|3\n2|5\n");
  EXPECT_EQ(shown("2024-01-30,3\n2024-01-31,5\n"), "col1|col2\n2024-01-30|3\n2024-01-31|5\n");
}

TEST(Header, FollowsTheFlags) {
  EXPECT_EQ(shown("1,3\n2,5\n", with(&ReadOptions::header, true)), "1|3\n2|5\n");
  EXPECT_EQ(shown("a,b\nc,d\n", with(&ReadOptions::header, false)),
            "col1|col2\n<a>|<b>\n<c>|<d>\n");
}

TEST(Header, MayNameColumnsByNumbers) {
  const Outcome outcome = read_text("country,2019,2020\nPeru,1.5,2\nChad,3,4\n");
  EXPECT_EQ(outcome.text, "country|2019|2020\n<Peru>|1.5|2\n<Chad>|3|4\n");
  EXPECT_THAT(outcome.notes, says({"--no-header"}));
  EXPECT_EQ(shown(",0,1\n0,7,3\n1,2,5\n"), "row|0|1\n0|7|3\n1|2|5\n");
}

TEST(Header, MayBeACommentWithOneNamePerColumn) {
  EXPECT_EQ(shown("# run 7 of 9\n# x y\n1 3\n2 5\n4 9\n"), kPlain);
  EXPECT_EQ(shown("#x,y\n1,3\n2,5\n4,9\n"), kPlain);
  EXPECT_EQ(shown("# of rooms,y\n1,3\n"), "# of rooms|y\n1|3\n");
  EXPECT_EQ(shown("# made by hand\n1 3\n"), "col1|col2\n1|3\n");
}

TEST(Header, GetsDistinctNames) {
  const Outcome outcome = read_text("x,x,,x_2\n1,2,3,4\n");
  EXPECT_EQ(outcome.text, "x|x_3|col3|x_2\n1|2|3|4\n");
  EXPECT_THAT(outcome.warnings, says({"repeats \"x\""}));
}

TEST(Header, BetweenSpacesMustMatchTheRows) {
  EXPECT_THAT(shown("body mass  y\n1  3\n2  5\n"), says({"1.csv:1:", "3 names", "2 cells"}));
}

TEST(Preamble, IsSkippedWithANote) {
  for (const std::string above : {"Readings, March\n\n", "Monthly report\n", "Report,\n,\n",
                                  "Source,Lab\n\nUpdated,2020-04-09\n\n"}) {
    const Outcome outcome = read_text(above + "x,y\n1,3\n2,5\n4,9\n");
    EXPECT_EQ(outcome.text, kPlain) << above;
    EXPECT_THAT(outcome.notes, says({"skipped", "--skip"})) << above;
  }
}

TEST(Preamble, OfCommentsNeedsNoNote) {
  for (const std::string above : {"# a, b, c\n", "\n\n", "sep=,\n"}) {
    const Outcome outcome = read_text(above + "x,y\n1,3\n2,5\n4,9\n");
    EXPECT_EQ(outcome.text, kPlain) << above;
    EXPECT_EQ(outcome.notes, "") << above;
  }
}

TEST(Preamble, OfAnyShapeEndsAboveTheBlockOfData) {
  const std::string rows = "1\t3\n2\t5\n4\t9\n";
  for (const std::string& above :
       {"Logger\nModel\tZ 100\nGain\t4\nRate\t50\nDate\t2021-03-04\nx\ty\n"s,
        "[Setup]\nSpeed = 4, fast\nRange = 1, 2, 3\n[Data]\nx\ty\n"s,
        "Logger\tB7\t12\tnorth\t3\nx\ty\nSeconds\tVolts\nMean\tMean\n"s,
        repeated("Option\t7\nMode\tslow\n", 70) + "x\ty\n", "% made today\n% x y\n"s}) {
    EXPECT_EQ(shown(above + rows), kPlain) << above;
  }
  for (const char* above : {"@ title \"a b\"\n@ legend on\n", "Kind\tUV\nPoints\t3\nBEGIN\n",
                            "Gain\t4\nRate\t50\n", "Seven runs were made.\nData: y x\n"}) {
    EXPECT_EQ(shown(above + rows), "col1|col2\n1|3\n2|5\n4|9\n") << above;
  }
}

TEST(Preamble, ThatMayBeDataIsAnError) {
  EXPECT_EQ(shown("2,3\n\na,b,c\n1,2,3\n4,5,6\n"), "a|b|c\n1|2|3\n4|5|6\n");
  const std::string two_tables = "a,b\n7,7\n8,9\n\nx,y,z\n1,2,3\n4,5,6\n7,8,8\n";
  EXPECT_THAT(shown(two_tables), says({"1.csv:5:", "--skip 4", "--skip 0"}));
  EXPECT_THAT(shown(two_tables, with(&ReadOptions::wanted, Names{"z"})),
              StartsWith("x|y|z\n1|2|3"));
}

TEST(Header, OfAPlainTableIsItsFirstLine) {
  EXPECT_EQ(shown("city,sqft,rent\nA,1850,2100\nB,1200,1500\n"),
            "city|sqft|rent\n<A>|1850|2100\n<B>|1200|1500\n");
  EXPECT_THAT(shown("g,a,b,c,d\np,10,20,30,40\nq,7,1,9,2\n"), StartsWith("g|a|b|c|d\n<p>|10"));
  EXPECT_THAT(shown("Model,Z\nGain,4\nx,y\n1,3\n2,5\n4,9\n"), says({"\"Gain\"", "--skip 2"}));
}

TEST(Header, IsTheLineWithTheWantedNames) {
  const ReadOptions options = with(&ReadOptions::wanted, Names{"X", "y"});
  for (const std::string above :
       {"Model,Z\nGain,4\nx,y\n", "x,y\nfirst,second\n", "#x,y\n#one,two\n"})
    EXPECT_EQ(shown(above + "1,3\n2,5\n4,9\n", options), kPlain) << above;
  EXPECT_EQ(shown("a;b;x,y\n1;2;c,5\n", with(&ReadOptions::wanted, Names{"y"})),
            "a;b;x|y\n<1;2;c>|5\n");
  // A number that could be a column's place is no name.
  EXPECT_EQ(shown("2,3\n4,5\n", with(&ReadOptions::wanted, Names{"2"})), "col1|col2\n2|3\n4|5\n");
}

TEST(Header, OfEvenStepsAloneIsAnError) {
  const std::string text = "p,10,20,30,40\nq,7,1,9,2\n";
  EXPECT_THAT(shown(text), says({"1.csv:1:", "--header", "--no-header"}));
  EXPECT_THAT(shown(text, with(&ReadOptions::wanted, Names{"20"})), StartsWith("p|10|20"));
  EXPECT_THAT(shown("A,1850,2100\nB,1200,1500\n"), StartsWith("col1|col2|col3\n<A>"));
}

TEST(Comments, AreSkippedAnywhereOnRequest) {
  const ReadOptions options = with(&ReadOptions::comment, '!');
  const Outcome outcome =
      read_text("\xef\xbb\xbf! a,b\ng,y\na,1\r!\"b,2\n\"c\n!d\",3\n  ! end", options);
  EXPECT_EQ(outcome.text, "g|y\n<a>|1\n<c\n!d>|3\n");
  EXPECT_THAT(outcome.lines, ElementsAre(3, 5));
  EXPECT_EQ(outcome.notes + outcome.warnings, "");
}

TEST(Comments, AmongTheRowsAreSkippedOrRefused) {
  EXPECT_EQ(shown("x,y\n1,3\n#2,2\n2,5\n# so far, so good, too\n4,9\n"), kPlain);
  EXPECT_THAT(shown("x,y\n1,3\n#DIV/0!,2\n2,5\n"), says({"1.csv:3:", "not a number"}));
  EXPECT_THAT(shown("g,y\na,1\n//b,2\nc,3\n"), says({"1.csv:3:", "--comment /"}));
  const std::string marked = "g,y\na,1\n#b,2\nc,3\n";
  EXPECT_THAT(shown(marked), says({"1.csv:3:", "--comment '#'", "--comment none"}));
  EXPECT_EQ(shown(marked, with(&ReadOptions::keeps_marked_rows, true)),
            "g|y\n<a>|1\n<#b>|2\n<c>|3\n");
  EXPECT_EQ(read_text("colour,y\n#f00,1\n#0f0,2\nred,4\n").lines.size(), 3U);
}

TEST(Footer, IsSkippedOnRequest) {
  ReadOptions options = with(&ReadOptions::skip_footer, 2U);
  EXPECT_EQ(shown("x,y\n1,3\n2,5\n4,9\nTotal,17\r\n\r\n\"Source; me\n \n", options), kPlain);
  options.chunk_bytes = 1000;
  const std::string rows = repeated("1,3\n", 40'000);
  EXPECT_EQ(read_text("x,y\n" + rows + "end\nof file", options).lines.size(), 40'000U);
  EXPECT_THAT(shown("x,y\n1,3\n", options), says({"empty", "--skip-footer"}));
}

TEST(Header, ThatIsRepeatedIsSkippedWithItsUnits) {
  const Outcome outcome = read_text("x,y\nkg,m\n1,3\n\xef\xbb\xbfx,y\nkg,m\n2,5\n4,9\n");
  EXPECT_EQ(outcome.text, kPlain);
  EXPECT_THAT(outcome.notes, says({"1.csv:4:", "repeated"}));
  EXPECT_EQ(shown("1,3\n1,3\n", with(&ReadOptions::header, true)), "1|3\n1|3\n");
}

TEST(Preamble, EndsWhereSkipSays) {
  const Outcome outcome =
      read_text("7,7\n8,\"8\nx,y\n1,3\n2,5\n4,9\n", with(&ReadOptions::skip, 2U));
  EXPECT_EQ(outcome.text, kPlain);
  EXPECT_THAT(outcome.lines, ElementsAre(4, 5, 6));
  EXPECT_THAT(shown("x,y\n1,3\n", with(&ReadOptions::skip, 9U)), says({"empty", "--skip"}));
}

TEST(Preamble, NeverTakesRowsOfData) {
  EXPECT_THAT(shown("1,3\n2,5\nx,y\n4,9\n5,11\n6,13\n"), says({"1.csv:3:", "not a number"}));
  EXPECT_EQ(shown("id,y\n#1,3\n#2,5\n"), "id|y\n<#1>|3\n<#2>|5\n");
}

TEST(UnderTheHeader, UnitsAndRulesAreSkippedWithANote) {
  for (const std::string line : {"kg,m\n", "(s),[V]\n", "---,---\n"}) {
    const Outcome outcome = read_text("x,y\n" + line + "1,3\n2,5\n4,9\n");
    EXPECT_EQ(outcome.text, kPlain) << line;
    EXPECT_THAT(outcome.notes, says({"1.csv:2:", "units"})) << line;
  }
}

TEST(Blanks, AreIgnored) {
  const Outcome outcome = read_text("x,none,y,\n1,,3,\n\n2,NA,5,\n ,,,\n4,,9,\n,,\n");
  EXPECT_EQ(outcome.text, kPlain);
  EXPECT_THAT(outcome.lines, ElementsAre(2, 4, 6));
  EXPECT_EQ(outcome.warnings, "");
}

TEST(Blanks, InATableOfOneColumnGetAWarning) {
  const Outcome outcome = read_text("y\n1\n\n\"\"\n2\n");
  EXPECT_EQ(outcome.text, "y\n1\n?\n2\n");
  EXPECT_THAT(outcome.warnings, says({"1.csv:3:", "blank lines"}));
}

TEST(Blanks, OfNoBreakSpacesMakeAColumnWithoutValues) {
  EXPECT_THAT(read_text("\u00a0\n").lines, ElementsAre(1));
}

TEST(RowLabels, AreAnUnnamedFirstColumnOfDistinctValues) {
  for (const char* text : {"\"\",x,y\n\"a\",1,3\n\"b\",2,5\n", "x,y\na,1,3\nb,2,5\n",
                           "\"x\" \"y\"\n\"a\" 1 3\n\"b\" 2 5\n"}) {
    const Outcome outcome = read_text(text);
    EXPECT_EQ(outcome.text, "row|x|y\n<a>|1|3\n<b>|2|5\n") << text;
    EXPECT_TRUE(outcome.has_row_labels) << text;
    EXPECT_THAT(outcome.notes, says({"row labels"})) << text;
  }
  EXPECT_EQ(shown(",row\n0,7\n1,7\n"), "row_label|row\n0|7\n1|7\n");
}

TEST(RowLabels, UnderAShortHeaderAreQuotedOrCountTheRows) {
  EXPECT_THAT(shown("age,pay\n25,50,000\n30,60,000\n"), says({"1.csv:1:", "2 names", "3 cells"}));
  EXPECT_EQ(shown("x,y\n1,1,3\n2,2,5\n"), "row|x|y\n1|1|3\n2|2|5\n");
  EXPECT_EQ(shown("x,y\n\"7\",1,3\n\"20\",2,5\n"), "row|x|y\n7|1|3\n20|2|5\n");
}

TEST(RowLabels, MayBeACounterThatIsNamedLikeOne) {
  for (const std::string name : {"Id", "index", "rownames", "Unnamed: 0"})
    EXPECT_TRUE(read_text(name + ",x,y\n1,7,3\n2,2,5\n4,1,1\n").has_row_labels) << name;
  for (const char* text : {"day,x,y\n1,7,3\n2,2,5\n", "id,x,y\n1,7,3\n1,2,5\n",
                           "index,x,y\n3412,7,3\n3390,2,5\n", "index,y\n1,3\n2,5\n"})
    EXPECT_FALSE(read_text(text).has_row_labels) << text;
}

TEST(RowLabels, NeverRepeat) {
  const Outcome outcome = read_text(",x,y\na,1,3\na,2,5\n");
  EXPECT_FALSE(outcome.has_row_labels);
  EXPECT_THAT(outcome.notes, says({"not distinct", "col1"}));
  EXPECT_THAT(shown("x,y\n7,1,3\n7,2,5\n"), says({"1.csv:2:", "3 cells", "2 names"}));
}

TEST(RaggedRows, ThatAreLongAreErrors) {
  const char* const text = "x,y\n1,3\n2,5\nfour,9,1\n5,11\n";
  EXPECT_THAT(shown(text), says({"1.csv:4:", "3 cells", "2 names"}));
  EXPECT_THAT(read_text(text, {}, {"y"}).text, says({"1.csv:4:", "3 cells"}));
  EXPECT_THAT(shown("x y\n1 3\n% the very end\n"), says({"1.csv:3:", "comment"}));
  EXPECT_THAT(shown("y\n1,5\n2,5\n"), says({"1.csv:2:", "2 cells"}));
}

TEST(RaggedRows, ThatAreShortLackValues) {
  const Outcome outcome = read_text("x,y\n1,3\n2\n4,9\n5\n");
  EXPECT_EQ(outcome.text, "x|y\n1|3\n2|?\n4|9\n5|?\n");
  EXPECT_THAT(outcome.warnings, says({"1.csv:3:", "1 cell for 2 columns"}));
  EXPECT_THAT(outcome.warnings, testing::Not(says({"1.csv:5:"})));
}

TEST(Columns, AreFoundByNameThenByNumber) {
  const auto found = [](const std::string& name) {
    return read_text("a,A,Área,1\n6,7,8,9\n", {}, {name}).text;
  };
  EXPECT_EQ(found("A"), "A\n7\n");
  EXPECT_EQ(found(" a\u0301REA "), "Área\n8\n");
  EXPECT_EQ(found("1"), "1\n9\n");
  EXPECT_EQ(found("2"), "A\n7\n");
  EXPECT_THAT(found("5"), says({"no column \"5\"", "4 columns"}));
  EXPECT_THAT(found("Áres"), says({"did you mean \"Área\""}));
}

}  // namespace
}  // namespace basisfit
