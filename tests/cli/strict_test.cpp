#include "shell.h"

namespace basisfit {
namespace {

TEST_F(Cli, StrictChangesNothingWithoutAWarning) {
  for (const std::string command :
       {"fit data/sine.csv --print predictions --save-model m.json",
        "path data/sine.csv --solver ridge --plot p.gp", "design data/sine.csv --plot p.gp",
        "predict m.json --grid 0:9:4", "summarize data/sine.csv -o s.sum", "merge s.sum -o -"}) {
    const std::string strict = ok("basisfit " + command + " --strict").out;
    EXPECT_EQ(strict, ok("basisfit " + command).out) << command;
  }
  EXPECT_THAT(files(), testing::ElementsAre("m.json", "p.gp", "s.sum"));
}

TEST_F(Cli, StrictSavesNothingAfterAWarning) {
  write("gap.csv", "x,y\n1,2\n2,\n3,5\n4,4\n5,7\n");
  write("kept", "earlier");
  for (const std::string command :
       {"fit gap.csv --save-model kept --save-stats s.csv --plot p.gp",
        "fit gap.csv --save-model -", "path gap.csv --solver ridge --plot p.gp --quiet",
        "design gap.csv --plot p.gp", "summarize gap.csv --cv 2 -o kept"}) {
    expect_refusal("basisfit " + command + " --strict", 1, "missing values");
  }
  EXPECT_EQ(read("kept"), "earlier");
  EXPECT_THAT(files(), testing::ElementsAre("gap.csv", "kept"));
}

// A cell that a spreadsheet would run is noticed only as it is written.
TEST_F(Cli, StrictSavesNothingAfterAWarningFromTheLastTable) {
  ok("awk 'BEGIN { print \"id,x,y\"; for (i = 0; i < 9000; i++) print \"r\" i \",\" sin(i) \",\" "
     "cos(i);"
     " print \"=A1,0,0\" }' > d.csv; printf '=x,y\\n1,2\\n2,3\\n4,4\\n' > named.csv");
  for (const std::string command :
       {"fit d.csv -x x --keep id --save-model m.json --print predictions",
        "fit d.csv -x x --keep id --save-weights w.csv --save-predictions p.csv",
        "path named.csv --solver ridge --plot p.gp", "design named.csv --plot p.gp"}) {
    expect_refusal("basisfit " + command + " --strict", 1, "--verbatim");
  }
  EXPECT_THAT(files(), testing::ElementsAre("d.csv", "named.csv"));
  ok("basisfit fit d.csv -x x --save-model m.json");
  EXPECT_EQ(shell("basisfit predict m.json d.csv --keep id --strict").status, 1);
}

}  // namespace
}  // namespace basisfit
