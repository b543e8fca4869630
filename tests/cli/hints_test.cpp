// A hint offers only what works in the command that gave it.

#include <sstream>

#include "shell.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Hints : public Cli {
 protected:
  Hints() {
    write("good", "a,b,y\n1,5,2\n2,3,4\n3,9,7\n4,1,8\n5,2,9\n");
    write("bad", read("good") + "six,1,3\n");
  }
};

TEST_F(Hints, NameOnlyFlagsThatSomeCommandHas) {
  const std::string flags = ok("basisfit --bash-completion").out;
  const std::string names =
      ok("grep -o '{\"[a-z-]*\"}' " BASISFIT_SOURCE_DIR "/src/support/option.h | tr -d '{\"}'").out;
  ASSERT_THAT(names, HasSubstr("ignore\n"));
  std::istringstream lines(names);
  for (std::string name; lines >> name;)
    EXPECT_THAT(flags, testing::ContainsRegex("--" + name + "[ ']"));
}

TEST_F(Hints, OfferToLeaveOutOnlyAChosenInput) {
  EXPECT_THAT(shell("basisfit fit bad").err, AllOf(HasSubstr("--ignore a"), HasSubstr("--na six")));
  ok("basisfit fit bad --ignore a && basisfit fit bad --na six");
  EXPECT_THAT(shell("basisfit fit bad --terms 'a + b'").err,
              AllOf(HasSubstr("--terms"), Not(HasSubstr("--ignore"))));
  ok("basisfit fit good --save-model m.json");
  for (const std::string command : {"fit bad -y a", "fit bad --row-weights a", "predict m.json bad",
                                    "summarize bad --like m.json -o s"}) {
    EXPECT_THAT(shell("basisfit " + command).err,
                AllOf(HasSubstr("--na six"), Not(HasSubstr("--ignore"))));
    ok("basisfit " + command + " --na six");
  }
}

TEST_F(Hints, LeadPastCommentsAndFooters) {
  write("d", read("good") + "@6,1,3\nPage 1,of,1\n");
  expect_refusal("basisfit fit d", 1, "--comment @");
  expect_refusal("basisfit fit d --comment @", 1, "--skip-footer");
  EXPECT_EQ(ok("basisfit fit d --comment @ --skip-footer 1").out, ok("basisfit fit good").out);
  expect_refusal("basisfit fit d --comment //", 2, "--comment");
}

TEST_F(Cli, ACommentMarkAfterAnEmptyCellStartsNoComment) {
  write("d.tsv", "note\tid\tx\ty\na\t1\t1\t1\n\t#2\t2\t3\nb\t3\t3\t4\n# really\nc\t4\t5\t4\n");
  EXPECT_EQ(ok("basisfit fit d.tsv -x x --comment '#' --print stats").value("rows"), 4);
}

TEST_F(Cli, ADateFormatThatCannotServeIsPointedOut) {
  write("short.csv", "t,y\n240101,1\n240102,2\n240205,3.5\n");
  EXPECT_THAT(ok("basisfit fit short.csv --date-format %Y%m%d").err, HasSubstr("%y one of two"));
  EXPECT_EQ(ok("basisfit fit short.csv --date-format %y%m%d").err, "");
  write("noon.csv", "t,y\n2023-01-01 10:00,10\n2023-01-01 11:00,11\n2023-01-01 12:00,12\n");
  expect_refusal("basisfit fit noon.csv --date-format '%Y-%m-%d %I:%M'", 1, "%H");
}

}  // namespace
}  // namespace basisfit
