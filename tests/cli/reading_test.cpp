#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// y = 1 + 2x, and 10 more in the south.
const char* const kRegions =
    "x,g,y\n1,North,3\n2,north,5\n3,north,7\n1,SOUTH,13\n2,south,15\n4,south,19\n";

TEST_F(Cli, WordsInAnyCaseAreOneLevelEverywhere) {
  write("d.csv", kRegions);
  write("new.csv", "x,g,y\n5,NORTH,11\n5,South,21\n");
  const Ran ran = ok("basisfit fit d.csv --save-model m.json --strict");
  EXPECT_THAT(ran.cells("term"), ElementsAre("(intercept)", "x", "g=south"));
  EXPECT_THAT(ran.numbers("weight"), near({1, 2, 10}));
  EXPECT_THAT(ok("basisfit fit d.csv --baseline g=South").numbers("weight"), near({11, 2, -10}));
  EXPECT_NEAR(ok("basisfit fit d.csv --test new.csv --print stats").value("test_mse"), 0, 1e-20);
  EXPECT_THAT(ok("basisfit fit d.csv --print predictions").numbers("prediction"),
              near({3, 5, 7, 13, 15, 19}));
  for (const std::string flags :
       {"", "--by g", "-x x --absorb g", "--terms 'x + I(g == \"South\")'"}) {
    ok("basisfit fit d.csv --save-model m.json " + flags);
    EXPECT_THAT(ok("basisfit predict m.json new.csv").numbers("prediction"), near({11, 21}))
        << flags;
  }
  EXPECT_EQ(ok("basisfit fit d.csv -x g --categorical g").lines().size(), 5U);
  EXPECT_EQ(ok("sed s/North/NoRth/ d.csv | basisfit fit -x g").lines().size(), 5U);
}

TEST_F(Cli, ShardsMaySpellAGroupDifferently) {
  write("a.csv", "x,g,y\n1,North,3\n2,North,5\n");
  write("b.csv", "x,g,y\n3,north,7\n4,north,9\n");
  for (const std::string flags : {"--by g", "--absorb g"}) {
    ok(fmt::format("for f in a b; do basisfit summarize $f.csv {} -o $f.sum; done", flags));
    EXPECT_THAT(ok("basisfit fit a.sum b.sum --print stats").out,
                testing::ContainsRegex("(rows,4|North,4)\\b"))
        << flags;
    EXPECT_THAT(ok("basisfit fit a.sum b.sum --print stats").out, testing::Not(HasSubstr("north")))
        << flags;
  }
}

TEST_F(Cli, PaddedCodesAreACategoryUnlessTheyAreUsedAsNumbers) {
  write("d.csv", "zip,y\n017,1\n120,3\n017,2\n120,4\n");
  EXPECT_THAT(ok("basisfit fit d.csv --strict").cells("term"),
              ElementsAre("(intercept)", "zip=120"));
  EXPECT_NEAR(ok("basisfit fit d.csv --terms 'I(zip/103)'").numbers("weight").back(), 2, 1e-12);
  EXPECT_EQ(ok("basisfit fit d.csv -y zip -x y").lines().size(), 3U);
  write("once.csv", "n,y\n017,17\n120,120\n005,5\n");
  EXPECT_NEAR(ok("basisfit fit once.csv").value("n"), 1, 1e-12);
}

TEST_F(Cli, ACounterIsNoInputUnlessItIsNamed) {
  write("d.csv", "id,x,y\n1,1,3\n2,5,11\n3,2,5\n4,7,15\n");
  EXPECT_THAT(ok("basisfit fit d.csv").cells("term"), ElementsAre("(intercept)", "x"));
  EXPECT_THAT(ok("basisfit fit d.csv --terms .").cells("term"), ElementsAre("(intercept)", "x"));
  EXPECT_THAT(ok("basisfit fit d.csv -x id,x").cells("term"),
              ElementsAre("(intercept)", "id", "x"));
}

TEST_F(Cli, FarNinesAreAnErrorInTheTrainingRows) {
  const std::string rows = "x,y\n1,3\n2,5\n4,9\n";
  write("negative.csv", rows + "3,-9999\n");
  write("twice.csv", rows + "999.9,1\n999.9,2\n");
  write("once.csv", rows + "999,1999\n");
  expect_refusal("basisfit fit negative.csv", 1, "negative.csv:5: column \"y\"");
  expect_refusal("basisfit fit twice.csv --basis spline --count 4", 1, "--na=999.9");
  expect_refusal("basisfit summarize twice.csv -o s", 1, "--no-default-na");
  EXPECT_NEAR(ok("basisfit fit negative.csv --na=-9999").value("x"), 2, 1e-12);
  EXPECT_NEAR(ok("basisfit fit twice.csv --test-where 'x>9'").value("x"), 2, 1e-12);
  EXPECT_NEAR(ok("basisfit fit once.csv").value("x"), 2, 1e-12);
  ok("basisfit fit twice.csv --no-default-na");
}

TEST_F(Cli, AMostlyEmptyColumnMustBeAskedFor) {
  write("d.csv", "x,rare,y\n1,0,3\n2,,5\n3,1,7\n4,,9\n5,,11\n6,,13\n7,5,15\n");
  for (const std::string flags : {"", "--terms 'x + .'", "--missing drop"})
    expect_refusal("basisfit fit d.csv " + flags, 1, "--ignore rare");
  for (const std::string flags : {"-x x,rare --missing drop", "--missing impute", "--ignore rare"})
    EXPECT_NEAR(ok("basisfit fit d.csv --strict " + flags).value("x"), 2, 1e-12) << flags;
}

TEST_F(Cli, WhereGivesTheFitOfTheRowsThatMeetIt) {
  ok("awk -F, 'NR == 1 || ($1 > 80 && $4 != \"hills\")' data/houses.csv > some.csv");
  const std::string flags = " -y price --terms 'spline(area) + district' --cv 5 --print stats";
  EXPECT_EQ(
      ok("basisfit fit data/houses.csv --where 'area>80' --where district!=hills" + flags).out,
      ok("basisfit fit some.csv" + flags).out);
  expect_refusal("basisfit fit data/houses.csv -y price --where 'area<0'", 1, "--where");
  expect_refusal("basisfit fit data/houses.csv -y price --where 'area>big'", 2, "not a number");
}

TEST_F(Cli, FormulasTakeDatesAndText) {
  write("d.csv",
        "t,g,y\n20080913,a b,0\n20080914,c,1\n20080915,c,2\n20080916,a b,13\n20080917,c,14\n");
  for (const std::string day :
       {"2008-09-15", "\"2008-09-15\"", "2008/9/15", "20080915", "2008-09-15T00:00Z"}) {
    EXPECT_THAT(ok(fmt::format("basisfit fit d.csv --terms 'I(t - {0}) + I(t > {0})'", day))
                    .numbers("weight"),
                near({2, 1, 10}, 1e-9))
        << day;
  }
  EXPECT_THAT(ok("basisfit fit d.csv --terms 'I(g != \"a b\")'").numbers("weight"),
              near({6.5, 17.0 / 3 - 6.5}));
  expect_refusal("basisfit fit d.csv --terms 'I(g == \"cc\")'", 1, "did you mean \"c\"");
  expect_refusal("basisfit fit d.csv -y t --terms 'I(y > 2008-09-15)'", 2, "this is a date");
  expect_refusal("basisfit fit d.csv --terms 'I(t > 2008-13-15)'", 2, "no such date");
}

TEST_F(Cli, CalendarFunctionsReadTheClockAsWritten) {
  write("d.csv",
        "t,y\n2024-03-05T22:00-08:00,22\n2024-03-06T03:00-08:00,3\n2024-03-12T09:00-07:00,9\n");
  EXPECT_THAT(
      ok("basisfit fit d.csv --terms 'I(hour(t) + 0)' --save-model m.json").numbers("weight"),
      near({0, 1}));
  write("new.csv", "t\n2024-07-01T23:00+05:30\n2024-07-01 04:00\n");
  EXPECT_THAT(ok("basisfit predict m.json new.csv").numbers("prediction"), near({23, 4}));
  const Ran at = ok("basisfit predict m.json --at t=2024-07-01T23:00+05:30");
  EXPECT_THAT(at.cells("t"), ElementsAre("2024-07-01T23:00:00+05:30"));
  EXPECT_THAT(at.numbers("prediction"), near({23}));
  const Ran grid = ok("basisfit predict m.json --grid 2");
  EXPECT_THAT(grid.cells("t"),
              ElementsAre("2024-03-05T23:00:00-07:00", "2024-03-12T09:00:00-07:00"));
  EXPECT_THAT(grid.numbers("prediction"), near({23, 9}));
}

TEST_F(Cli, AModelOfVersion2ReadsItsColumnsAsItDid) {
  write("new.csv",
        "t,n,g\n2024-03-05T22:00-08:00,20240102,.\n2024-03-05T06:00Z,20240101,North\n2024-03-05T06:"
        "00Z,20240101,north\n");
  // It is hour(t) in UTC, plus n - 20240100, plus 100 for North and 200 for north.
  EXPECT_THAT(
      ok("basisfit predict " BASISFIT_SOURCE_DIR "/tests/model/version2_reading.json new.csv")
          .numbers("prediction"),
      near({8, 107, 207}, 1e-6));
}

TEST_F(Cli, ShardsThatAssumeAnotherDecimalMarkDoNotMerge) {
  write("a.tsv", "x\ty\n2,5\t1\n1.200\t7\n800\t4\n");
  write("b.tsv", "x\ty\n1.100\t6\n2.300\t12\n");
  ok("for f in a b; do basisfit summarize $f.tsv -o $f.sum; done");
  expect_refusal("basisfit merge b.sum a.sum -o all.sum", 1, "--decimal");
  ok("basisfit summarize b.tsv --decimal , -o b.sum && basisfit merge b.sum a.sum -o all.sum");
}

TEST_F(Cli, RowsGiveTheSameFitFromMemoryFromDiskAndParsedAgain) {
  write_large("d.csv");
  const std::string fit = "basisfit fit d.csv --terms 'a*g + b' --cluster g --verbose";
  const Ran in_memory = ok(fit), parsed_again = ok("TMPDIR=/absent " + fit + " --memory 10M");
  EXPECT_EQ(ok(fit + " --memory 10M").out, in_memory.out);
  EXPECT_EQ(parsed_again.out, in_memory.out);
  EXPECT_THAT(parsed_again.err, HasSubstr("no room"));
}

TEST_F(Cli, APointFarDownBetweenSemicolonsIsSettledByTheWholeFile) {
  ok(R"((echo 'x;y'; seq 1500 | awk '{ print 500 + $1 % 400 ";" $1 % 7 }') > start)");
  expect_refusal("(cat start; echo '1.200;3') | basisfit fit", 1, "--decimal");
  for (const auto& [rows, mark] :
       {std::pair{R"(1.200;3\n2.5;1\n)", "."}, {R"(1.200;3\n2,5;1\n)", ","}}) {
    const std::string fit = fmt::format("(cat start; printf '{}') | basisfit fit", rows);
    EXPECT_EQ(ok(fit).out, ok(fit + " --decimal " + mark).out) << rows;
  }
}

TEST_F(Cli, ASpoiltFirstRowIsNoRowOfUnits) {
  for (const std::string first : {"g,y\na,<0.5", "g,y\na,12 kg", "x,y\n<1,<2"}) {
    write("d.csv", first + (first[0] == 'g' ? "\nb,2\na,4\nb,7\na,3\n" : "\n1,2\n2,4\n3,7\n4,3\n"));
    expect_refusal("basisfit fit d.csv -y y", 1, "d.csv:2");
  }
}

TEST_F(Cli, AnotherHeaderUnderTheFirstIsNoRowOfUnits) {
  write("d.csv", "a,b\nb,a\n1,2\n2,5\n3,5\n4,9\n");
  expect_refusal("basisfit fit d.csv -y b --skip 0", 1, "d.csv:2");
}

TEST_F(Cli, TotalsAmongOtherStatisticsAndJoinedTablesAreNoData) {
  const std::string rows = "n,x,y\na,12,30\nb,15,41\nc,19,47\nd,23,60\n";
  const auto fit = [&](const std::string& text) {
    write("d.csv", text);
    return "basisfit fit d.csv -y y -x x";
  };
  const std::string clean = ok(fit(rows)).out;
  EXPECT_EQ(ok(fit(rows + "Count,4,4\nTotal,69,178\n")).out, clean);
  EXPECT_EQ(ok(fit(rows + "Min,12,30\nMax,23,60\nMean,17.25,44.5\n")).out, clean);
  expect_refusal(fit(rows + rows + "Total,69,178\n"), 1, "--where");
  expect_refusal(fit(rows + "Total,69,178\nn,x,y\ne,30,20\nf,31,25\n"), 1, "--where");
  expect_refusal(fit("n,x,y\nA,12,310\nA,15,415\nA,19,472\n,46,1197\nB,23,605\nB,31,717\nB,44,"
                     "923\n,98,2245\n"),
                 1, "d.csv:5");
}

TEST_F(Cli, CodesAreFoundPastTheFirstThousandRows) {
  ok(R"((echo zip,y; for z in 12134 94110 02134; do seq 700 | awk -v z=$z '{ print z "," $1 % 7 }'; done) > d)");
  EXPECT_THAT(ok("basisfit fit d").cells("term"), testing::Contains("zip=94110"));
}

TEST_F(Cli, AModelOfDatesRefusesABareTime) {
  ok(R"(printf 'x,y\n2024-01-30,1\n2024-01-31,2\n2024-02-01,4\n' | basisfit fit --save-model m.json)");
  expect_refusal(R"(printf 'x\n16:00\n' | basisfit predict m.json)", 1, "time without a day");
}

}  // namespace
}  // namespace basisfit
