#include <cmath>

#include "table/date_format.h"
#include "table/dates.h"
#include "table/reading.h"

namespace basisfit {
namespace {

std::optional<double> days_typed(std::string_view text) {
  const std::optional<TypedDate> date = typed_date(text);
  return date ? std::optional(date->days) : std::nullopt;
}

/// The values of a column of these cells, with spaces between them; or the error.
std::string column(const std::vector<std::string>& cells, ReadOptions options = {}) {
  options.delimiter = '\t';
  options.header = true;
  options.skip = 0;
  std::string text = "x\ty\n";
  for (const std::string& cell : cells) text += cell + "\t1\n";
  text = read_text(text, options, {"x"}).text;
  if (text.starts_with("error")) return text;
  std::ranges::replace(text, '\n', ' ');
  return text.substr(2, text.size() - 3);
}

TEST(Numbers, MayBeWrittenInTheUsualWays) {
  EXPECT_EQ(column({"1.5", "+1.5", ".5", "5.", "1e-3", "1E+2", "−1.5", "-0", "007", "\" 2 \""}),
            "1.5 1.5 0.5 5 0.001 100 -1.5 -0 7 2");
}

TEST(Numbers, MayHaveFortransExponent) {
  EXPECT_EQ(column({"1.5D+03", "-2.5d-01"}), "1500 -0.25");
  EXPECT_EQ(column({"1D3", "2D3"}).substr(0, 5), "error") << "numbers with the unit D3";
}

TEST(Numbers, AreRoundedCorrectly) {
  EXPECT_EQ(column({"0.30000000000000004", "9007199254740993", "1.7976931348623157e308", "5e-324"}),
            "0.30000000000000004 9007199254740992 1.7976931348623157e+308 5e-324");
}

TEST(Numbers, MayHaveThousandsMarks) {
  EXPECT_EQ(column({"1,234.5", "2,000", "12,34,567"}), "1234.5 2000 1234567");
  EXPECT_EQ(column({"1.234,5", "2.000"}), "1234.5 2000");
  EXPECT_EQ(column({"1 234", "1\u202f234,5", "1'234"}), "1234 1234.5 1234");
}

TEST(Numbers, MayAllCarryOneSign) {
  EXPECT_EQ(column({"$65,548", "-$2", "$-3", "0"}), "65548 -2 -3 0");
  EXPECT_EQ(column({"42%", "-0.5 %"}), "42 -0.5");
  EXPECT_EQ(column({"2,5 €", "1.000 €"}), "2.5 1000");
  EXPECT_THAT(column({"42%", "0.42"}), says({"1.csv:3:", "lacks the %"}));
  EXPECT_THAT(column({"0.42", "42%"}), says({"1.csv:3:", "has a %"}));
  EXPECT_THAT(column({"$1", "€1"}), says({"1.csv:3:", "lacks the $"}));
}

TEST(DecimalMark, IsTakenFromTheColumn) {
  EXPECT_EQ(column({"1,234", "2,5"}), "1.234 2.5");
  EXPECT_EQ(column({"1,234", "0,125"}), "1.234 0.125");
  EXPECT_EQ(column({"1,234", "2.5"}), "1234 2.5");
  EXPECT_THAT(column({"1.5", "2,5"}), says({"1.csv:3:", "decimal mark", "--decimal"}));
}

TEST(DecimalMark, IsElseTakenFromTheOtherColumns) {
  const Outcome outcome = read_text("x;y\n1,234;2,5\n");
  EXPECT_EQ(outcome.text, "x|y\n1.234|2.5\n");
  EXPECT_THAT(outcome.notes, says({"decimal commas", "--decimal"}));
  EXPECT_EQ(shown("x,y\n\"1,234\",2.5\n"), "x|y\n1234|2.5\n");
}

TEST(DecimalMark, IsNeverGuessed) {
  EXPECT_THAT(column({"7", "1,234"}), says({"1.csv:3:", "1234 or 1.234", "--decimal"}));
  EXPECT_THAT(shown("x;y\n1.234;2,5\n"), says({"1.234 or 1234", "--decimal"}));
  EXPECT_EQ(column({"1,234", "2.000"}, with(&ReadOptions::decimal, ',')), "1.234 2000");
  EXPECT_EQ(column({"1,234", "2.000"}, with(&ReadOptions::decimal, '.')), "1234 2");
}

TEST(DecimalMark, BetweenSemicolonsMustBeShownOrNamed) {
  const std::string text = "x;y\n1.234;1\n987;2\n";
  EXPECT_THAT(shown(text), says({"error", "\"x\"", "--decimal ,"}));
  EXPECT_EQ(shown(text, with(&ReadOptions::decimal, ',')), "x|y\n1234|1\n987|2\n");
  EXPECT_EQ(shown("x;y\n1.234;1.5\n"), "x|y\n1.234|1.5\n");
}

TEST(StrayText, IsAnErrorWithARemedy) {
  EXPECT_THAT(column({"1", "12 m2"}),
              says({"1.csv:3: column \"x\": \"12 m2\"", "--na '12 m2'", "--ignore x"}));
  for (const std::string cell : {"inf", "-Infinity", "1e999", "1e", "--1", "+-1", "-", "0x10",
                                 "1.2.3", "1_000", "nan(1)", "#DIV/0!", "2024-01-30"}) {
    EXPECT_THAT(column({"1", "2", cell}), says({"1.csv:4:", cell, "--na"}));
  }
}

TEST(StrayText, WithACommaIsNotOfferedAsAListOfMissingWords) {
  EXPECT_THAT(column({"1", "1,23,4"}),
              testing::AllOf(says({"--ignore"}), testing::Not(says({"--na"}))));
}

TEST(StrayText, InAnUnusedColumnIsNotJudged) {
  EXPECT_EQ(read_text("x,y\n1,3\n\xff,5\n4,9\n", {}, {"y"}).text, "y\n3\n5\n9\n");
}

TEST(StrayText, ThatLooksLikeNumbersMakesNoCategory) {
  for (const std::string cell : {"(12)", "12-", "'12", "=\"12\"", "USD 12", "１２"}) {
    EXPECT_THAT(column({cell, cell}), says({"1.csv:2:", "not a number as it is written"})) << cell;
  }
  EXPECT_THAT(column({"12 kg", "7.5 kg"}), says({"unit \"kg\"", "--categorical x"}));
}

TEST(StrayText, ThatOutnumbersMeasurementsIsAnError) {
  EXPECT_THAT(shown("x,y\n1,1\n2,1\nnone,2\nnone,3\nnone,4\n"),
              says({"--na=none", "--categorical"}));
  EXPECT_THAT(shown("x,y\n7.5,1\n<5,2\n<2,3\n"), says({"error", "\"<5\""}));
  EXPECT_EQ(shown("x,y\n1,1\nfew,2\nmany,3\n"), "x|y\n<1>|1\n<few>|2\n<many>|3\n");
}

TEST(Missing, IsAlsoWhatStataAndMySqlWrite) {
  EXPECT_EQ(shown("x,g\n1,a\n.,\\N\n\\N,.\n"), "x|g\n1|<a>\n?|?\n?|?\n");
}

TEST(Missing, IsAnyOfTheUsualWords) {
  EXPECT_EQ(column({"1", "", "NA", "n/a", "nan", "NULL", "?", "#n/a", "\"\"", " na "}),
            "1 ? ? ? ? ? ? ? ? ?");
  EXPECT_EQ(column({"a", "NA"}), "<a> ?");
  EXPECT_EQ(column({"2024-01-30", "NA"}), "2024-01-30 ?");
}

TEST(Missing, IsNoNameInAColumnOfText) {
  EXPECT_EQ(column({"K", "Na", "Nan", "nA", "NaN", "nan", "N/a", "null", "Li"}),
            "<K> <Na> <Nan> <nA> ? ? ? ? <Li>");
  EXPECT_EQ(column({"1", "Na", "Nan"}), "1 ? ?");
}

TEST(Missing, IsOnlyAnEmptyCellWithoutTheDefaults) {
  const ReadOptions options = with(&ReadOptions::default_missing_words, false);
  EXPECT_EQ(column({"EU", "NA", "", "?"}, options), "<EU> <NA> ? <?>");
  EXPECT_THAT(column({"1", "2", "NaN"}, options), says({"1.csv:4:", "--na NaN"}));
}

TEST(Missing, MayBeAWordOrANumberOfTheUsers) {
  const ReadOptions options = with(&ReadOptions::missing_words, {"none", "-200", "inf"});
  EXPECT_EQ(column({"1.5", "None", "-200", "-200.0", "200", "inf"}, options), "1.5 ? ? ? 200 ?");
  EXPECT_EQ(column({"1,5", "-200,0"}, options), "1.5 ?");
}

TEST(Dates, CountDaysSince1970) {
  EXPECT_EQ(days_typed("1970-01-01"), 0);
  EXPECT_EQ(days_typed("2024-01-30"), 19752);
  EXPECT_EQ(days_typed("1969-12-31T18:00:00Z"), -0.25);
  EXPECT_EQ(days_typed("2023-02-29"), std::nullopt);
  EXPECT_EQ(days_typed("30/01/2024"), std::nullopt);
  EXPECT_EQ(iso_date(-0.25), "1969-12-31T18:00:00Z");
}

TEST(Dates, MayBeSpelledInManyWays) {
  for (const char* cell : {"2024-01-30", "2024/1/30", "30/01/2024", "1/30/2024", "30.01.2024",
                           "30.1.24", "1/30/24", "30-Jan-24", "30JAN2024", "January 30th, 2024",
                           "Tue, 30 Jan 2024", "2024-W05-2", "2024年1月30日", "2024-01-30Z"}) {
    EXPECT_EQ(column({cell}), "2024-01-30") << cell;
  }
  for (const char* cell : {"2024-04", "4/2024", "Apr 2024", "2024-Q2", "Q2 2024", "2024M04"}) {
    EXPECT_EQ(column({cell}), "2024-04-01") << cell;
  }
}

TEST(Dates, MayHaveTimesAndZones) {
  for (const char* cell : {"2024-01-30T13:30:00Z", "2024-01-30 13:30", "20240130T133000",
                           "20240130 13:30:00", "2024-01-30T08:00:00-05:30", "2024-01-31T00:30+11",
                           "1/30/2024 1:30 PM", "Tue Jan 30 13:30:00 UTC 2024"}) {
    EXPECT_EQ(column({cell}), "2024-01-30T13:30:00Z") << cell;
  }
  EXPECT_EQ(column({"2024-01-30 12:00:00.250 AM"}), "2024-01-30T00:00:00.250Z");
  EXPECT_EQ(column({"06:00"}), "1970-01-01T06:00:00Z");
}

TEST(Dates, TakeTheOrderThatTheColumnSettles) {
  EXPECT_EQ(column({"01/02/2024", "13/02/2024"}), "2024-02-01 2024-02-13");
  EXPECT_EQ(column({"01/02/2024", "02/13/2024"}), "2024-01-02 2024-02-13");
  EXPECT_EQ(column({"30/01/24", "01/02/24", "13/02/24"}), "2024-01-30 2024-02-01 2024-02-13");
  EXPECT_EQ(column({"98/01/30", "01/02/03"}), "1998-01-30 2001-02-03");
}

TEST(Dates, InNoSettledOrderAreRefused) {
  const auto refusal = says({"1.csv:2:", "no row settles", "--date-format"});
  EXPECT_THAT(column({"01/02/2024", "03/05/2024"}), refusal);
  EXPECT_THAT(column({"30-01-24", "13-02-24"}), refusal);
  EXPECT_THAT(column({"24/01/30", "24/02/01", "24/02/13"}), refusal);
  EXPECT_THAT(column({"23/11/01", "23/12/01", "24/01/01", "25/06/01"}), refusal);
  EXPECT_THAT(column({"13/02/2024", "02/13/2024"}), says({"1.csv:3:", "another order"}));
}

TEST(Dates, ThatCannotBeReadMakeNoCategory) {
  for (const char* cell : {"2023-02-29", "2024-W53-1", "Jan-24", "30 janv. 2024",
                           "2024-01-30 12:00 EST", "2024-01-30T25:00", "2024-01-30T12:00+99"}) {
    EXPECT_THAT(column({cell, cell}), says({"1.csv:2:", "--date-format"})) << cell;
  }
  EXPECT_THAT(column({"2024-01-30", "soon"}), says({"1.csv:3:", "\"soon\" is not a date"}));
}

TEST(Dates, FollowAGivenFormat) {
  const auto format = [](const char* text) { return with(&ReadOptions::date_format, text); };
  EXPECT_EQ(column({"01/02/2024", "2024-03-04"}, format("%m/%d/%Y")), "2024-01-02 2024-03-04");
  EXPECT_THAT(column({"13/02/2024"}, format("%m/%d/%Y")), says({"cannot be read as a date"}));
  EXPECT_EQ(shown("x,y\n20240130,202411\n", format("%Y%m%d")), "x|y\n2024-01-30|202411\n");
}

TEST(Dates, AreNotCorruptedByAFormat) {
  const auto format = [](const char* text) { return with(&ReadOptions::date_format, text); };
  EXPECT_THAT(column({"01/02/95"}, format("%d/%m/%Y")), says({"1.csv:2:", "%y one of two"}));
  EXPECT_EQ(column({"01/02/0095"}, format("%d/%m/%Y")), "0095-02-01");
  EXPECT_THAT(column({"30.01.2024 12:00 CET"}, format("%d.%m.%Y %H:%M %Z")), says({"CET", "%z"}));
  EXPECT_EQ(column({"30.01.2024 12:00 UTC"}, format("%d.%m.%Y %H:%M %Z")), "2024-01-30T12:00:00Z");
  EXPECT_EQ(shown("t,y\n1706616000,1300\n", format("%s")), "t|y\n2024-01-30T12:00:00Z|1300\n");
  EXPECT_THAT(read_text("t,y\n2001,1300\n", format("%Y")).warnings,
              says({"\"y\"", "read as dates"}));
  EXPECT_EQ(column({"2024 05 2"}, format("%Y %W %u")), "2024-01-30");
  for (const char* unsound :
       {"%Y-W%W", "%Y %U", "%G-%V-%u", "%Y-%V", "%H:%M %p", "%Y-%M-%d", "%F %H:%m%m"}) {
    EXPECT_THAT(error_of([&] { require_sound_format(unsound); }), says({"--date-format"}))
        << unsound;
  }
  for (const char* sound : {"%Y %W %u", "%F W%V", "%I:%M %p", "%M:%S", "%d/%m/%y %H:%M", "100%%"}) {
    EXPECT_EQ(error_of([&] { require_sound_format(sound); }), "no error") << sound;
  }
}

TEST(Dates, AreOfferedFormatsThatReadThem) {
  EXPECT_THAT(column({"01/02/95", "01/02/96"}), says({"%d/%m/%y", "%m/%d/%y"}));
  EXPECT_THAT(column({"1.2.2024 9:30 PM"}), says({"'%d.%m.%Y %I:%M %p'"}));
}

TEST(Times, MayPass24Hours) {
  EXPECT_EQ(column({"6:00:00", "36:00:00", "120:30:00.5"}),
            "1970-01-01T06:00:00Z 1970-01-02T12:00:00Z 1970-01-06T00:30:00.500Z");
  EXPECT_THAT(column({"12:30", "13:30", "59:30"}), says({"1.csv:4:"}));
}

TEST(Dates, MayBeCompactIfEveryRowIs) {
  const std::string text = "x,m,y\n20240130,202401,20240130\n20240201,202312,20241301\n";
  EXPECT_EQ(shown(text), "x|m|y\n2024-01-30|2024-01-01|20240130\n2024-02-01|2023-12-01|20241301\n");
  EXPECT_THAT(shown(text, with(&ReadOptions::date_format, "none")), says({"20240201|202312|"}));
  EXPECT_EQ(column({"30JAN2024:13:30:00"}), "2024-01-30T13:30:00Z");
}

TEST(Dates, DoNotMixWithTimesAlone) {
  EXPECT_THAT(column({"16:00", "2020/03/13", "2020/03/14"}), says({":2:", "16:00"}));
  EXPECT_THAT(column({"16:00", "17:00", "2020/03/14"}), says({":4:", "2020/03/14"}));
}

TEST(Categories, AreTrimmedAndComposed) {
  EXPECT_EQ(column({"\" a\"", "a\u00a0", "e\u0301", "A"}), "<a> <a> <é> <A>");
  EXPECT_EQ(column({"May", "08:00-09:00", "45-67-89", "1.2.3"}),
            "<May> <08:00-09:00> <45-67-89> <1.2.3>");
}

TEST(Fields, MayReadOneColumnInSeveralWays) {
  Scratch scratch;
  Table table({std::make_shared<Source>(scratch.write("d", "x,y\n+1.0,3\nNA,5\n+1.0,9\n"))}, {});
  Block block;
  table.scan({{1}, {0, Reading::verbatim}, {0}, {0, Reading::category}}, [&](const auto& read) {
    block = *read;
    return Work();
  });
  ASSERT_EQ(block.rows(), 3U);
  EXPECT_EQ(std::vector(block.row(2), block.row(3)), (std::vector<double>{9, 8, 1, 0}));
  EXPECT_EQ(block.text(1, 1), "NA");
  EXPECT_EQ(block.text(2, 1), "+1.0");
  EXPECT_EQ(*block.texts[3], std::vector<std::string>{"+1.0"});
  EXPECT_EQ(block.incomplete, std::vector<std::uint32_t>{1});
}

}  // namespace
}  // namespace basisfit
