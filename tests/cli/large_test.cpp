#include "shell.h"

namespace basisfit {
namespace {

constexpr const char* kManyLevels = R"(awk 'BEGIN { print "a,g,b,v,y"; for (i = 0; i < 3100; i++) {
  g = i % 1010; a = sin(i) + g % 7; b = cos(i * i);
  print a ",g" g "," b "," 1 + i % 4 "," 2 * a - b + sin(g) + sin(5 * i * i) } }' > d.csv
)";

// Cross-validation needs all the terms' cross products, and so takes the ordinary route.
TEST_F(Cli, ManyLevelsGiveWhatTheirIndicatorsWould) {
  if (BASISFIT_SANITIZED) GTEST_SKIP() << "the ordinary route takes too long";
  ok(kManyLevels);
  const std::string fit = "basisfit fit d.csv --row-weights v --categorical g --save-stats s.csv ";
  const Ran quick = ok(fit + "--save-model quick.json");
  const Ran quick_stats = ok("cat s.csv");
  const Ran plain = ok(fit + "--save-model plain.json --cv 2");
  const Ran plain_stats = ok("cat s.csv");
  for (const char* column : {"weight", "std_error", "p_value"})
    EXPECT_THAT(quick.numbers(column), near(plain.numbers(column), 1e-8)) << column;
  for (const char* name : {"df", "rss", "r2", "sigma", "aic", "f_statistic"})
    EXPECT_NEAR(quick_stats.value(name) / plain_stats.value(name), 1, 1e-9) << name;
  const auto upper = [&](const std::string& model) {
    return ok("head d.csv | basisfit predict --interval confidence " + model).numbers("upper");
  };
  EXPECT_THAT(upper("quick.json"), near(upper("plain.json"), 1e-9));
  EXPECT_LT(std::filesystem::file_size(path("quick.json")), 1'000'000);
}

// The survey of a large file only looks at whether a number is there.
TEST_F(Cli, ALevelOfDroppedRowsIsNoLevel) {
  ok(R"(awk 'BEGIN { print "a,g,y"; for (i = 0; i < 400000; i++) {
    if (i % 1000 == 999) print (i % 2000 == 999 ? "NA" : "") ",rare,1";
    else printf "%.15f,g%d,%d\n", sin(i), i % 2, i % 2 } }' > d.csv)");
  const Ran ran = ok("basisfit fit d.csv");
  EXPECT_THAT(ran.cells("term"), testing::ElementsAre("(intercept)", "a", "g=g1"));
  EXPECT_THAT(ran.err, testing::HasSubstr("400 of 400000 rows dropped"));
  ok("echo 12x3,g0,1 >> d.csv");
  expect_refusal("basisfit fit d.csv", 1, "d.csv:400002");
}

}  // namespace
}  // namespace basisfit
