// What a model remembers of how its training rows were written.

#include "shell.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Remembered : public Cli {
 protected:
  void fit(const std::string& rows, const std::string& flags = "") {
    write("train", rows);
    ok("basisfit fit train --save-model m.json " + flags);
  }

  std::vector<double> predicted(const std::string& rows, const std::string& flags = "") {
    write("new", rows);
    return ok("basisfit predict m.json new " + flags).numbers("prediction");
  }
};

TEST_F(Remembered, DecimalMarkDecidesWhatANewFileLeavesOpen) {
  fit("x;y\n0,5;1\n2;4\n1.000;2000\n");
  EXPECT_THAT(predicted("x\n1.500\n"), near({3000}, 1e-8));
  EXPECT_THAT(predicted("x;z\n1,500;7\n", "--keep z"), near({3}, 1e-8));
  write("test", "x;y\n1.500;3000\n");
  EXPECT_NEAR(ok("basisfit fit train --test test --print stats").value("test_mse"), 0, 1e-8);
  write("more", "x;y\n1.500;3000\n2.500;5000\n");
  EXPECT_NEAR(ok("basisfit summarize more --like m.json -o s; basisfit fit s").value("x"), 2, 1e-9);
}

TEST_F(Remembered, DecimalMarkYieldsToAFlagAndToTheNewFile) {
  fit("x;y\n0,5;1\n2;4\n1.000;2000\n");
  EXPECT_THAT(predicted("x\n1.500\n", "--decimal ."), near({3}, 1e-8));
  EXPECT_THAT(predicted("x\n1.500\n0.5\n"), near({3, 1}, 1e-8));
  EXPECT_THAT(predicted("x\tz\n1.500\t0.5\n"), near({3}, 1e-8));
  EXPECT_THAT(predicted("x,z\n1.500,7\n"), near({3}, 1e-8));
}

TEST_F(Remembered, UnitSignKeepsScalesApart) {
  fit("x,y\n10%,1\n20%,2\n40%,4\n");
  EXPECT_THAT(predicted("x\n30%\n"), near({3}));
  write("bare", "x,y\n0.3,3\n0.5,5\n");
  expect_refusal("basisfit predict m.json bare", 1, "%");
  expect_refusal("basisfit fit train --test bare", 1, "%");
  expect_refusal("basisfit summarize bare -o a; basisfit summarize train -o b; basisfit fit a b", 1,
                 "unit sign");
  fit("x,y\n$10,1\n$20,2\n$40,4\n");
  EXPECT_THAT(predicted("x\n30\n"), near({3}));
  expect_refusal("printf 'x\\n€30\\n' | basisfit predict m.json", 1, "€");
}

TEST_F(Remembered, DatesKeepTheirOrderAndFormat) {
  fit("d,y\n13/01/2024,13\n14/01/2024,14\n20/01/2024,20\n");
  EXPECT_THAT(predicted("d\n01/02/2024\n"), near({32}, 1e-8));
  EXPECT_THAT(predicted("d\n01/02/2024\n01/15/2024\n"), near({2, 15}, 1e-8));
  fit("d,y\n20240101,1\n20240102,2\n20240104,4\n", "--date-format %Y%m%d");
  EXPECT_THAT(predicted("d\n20240201\n"), near({32}, 1e-8));
  EXPECT_THAT(predicted("d\n31.01.2024\n"), near({31}, 1e-8));
  EXPECT_THAT(predicted("d\n20240201\n", "--date-format %Y%d%m"), near({2}, 1e-8));
}

TEST_F(Remembered, LevelsAreOneWithAndWithoutAZeroFraction) {
  fit("g,y\n1,5\n2,7\n2.0,9\n3.0,4\n1.1,1\n1.10,2\n01,3\n", "--categorical g");
  EXPECT_THAT(ok("basisfit fit train --categorical g").cells("term"),
              ElementsAre("(intercept)", "g=1", "g=1.1", "g=1.10", "g=2", "g=3.0"));
  EXPECT_THAT(predicted("g\n1.00\n2\n3\n01\n"), near({5, 8, 4, 3}));
  write("a", "g,f,y\n1,1,5\n2,2,7\n1,2,5\n2,1,7\n");
  write("b", "g,f,y\n1.0,1.0,5\n2.0,2.0,9\n1.0,2.0,5\n2.0,1.0,9\n");
  ok("for f in a b; do basisfit summarize $f --categorical g --fold-column f -o $f.sum; done");
  const double expected =
      ok("basisfit fit a b --categorical g --fold-column f --print stats").value("cv_mse");
  EXPECT_NEAR(expected, 0.5, 1e-12);
  EXPECT_NEAR(ok("basisfit fit a.sum b.sum --cv 2 --print stats").value("cv_mse"), 0.5, 1e-12);
}

TEST_F(Remembered, MissingWordsStayAsTheyWere) {
  fit("g,y\nK,1\nNa,2\nK,1\nNa,2\nNA,9\n");
  EXPECT_THAT(predicted("g\nNa\n"), near({2}));
  fit("g,y\nEU,1\nNA,2\nEU,1\nNA,2\n", "--no-default-na");
  EXPECT_THAT(predicted("g\nNA\n"), near({2}));
}

// Both files hold y = 2·price + rate + days since 2024-01-01.
TEST_F(Remembered, FilesOfVersion2Open) {
  const std::string rows = "price;rate;day\n1.500;10%;02.01.24\n";
  ok("cp " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version2.json") + " m.json");
  EXPECT_THAT(predicted(rows), near({3011}, 1e-6));
  ok("basisfit fit --save-model m.json " +
     shell_word(BASISFIT_SOURCE_DIR "/tests/summary/version2.sum"));
  EXPECT_THAT(predicted(rows), near({3011}, 1e-6));
}

TEST_F(Remembered, AVersion1ModelKeepsItsLevelsAndItsMissingWords) {
  ok("cp " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version1_levels.json") + " m.json");
  EXPECT_THAT(predicted("g\n2\n2.0\n1\n"), near({7, 9, 5}));
  EXPECT_THAT(ok("printf 'g\\nNa\\n' | basisfit predict m.json").err, HasSubstr("not predicted"));
}

TEST_F(Cli, ALevelWithQuotesIsNotTakenForAnothersSpelling) {
  const Ran ran = ok(
      R"(printf 'g,y\n"a""""b",1\n"a""b",5\n"a""""b",1\n"a""b",5\n' | basisfit fit -x g --print stats)");
  EXPECT_EQ(ran.value("terms"), 1);
}

}  // namespace
}  // namespace basisfit
