#include "shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

/// Four stores, sorted and shuffled, with a fold column.
constexpr const char* kStores = R"(
  awk 'NR <= 121 { print $0 "," (NR == 1 ? "f" : NR % 3) }' data/stores.csv > sorted.csv
  (head -n 1 sorted.csv; sed 1d sorted.csv | sort -t, -k4,4n -k3,3) > shuffled.csv
  (head -n 1 sorted.csv; grep ^s03 sorted.csv) > s03.csv)";

class ManyFitsByShell : public Cli {
 protected:
  ManyFitsByShell() { ok(kStores); }

  /// Of a table's rows that match a pattern, one column.
  std::vector<double> picked(const std::string& command, const std::string& pattern,
                             const std::string& column) {
    return ok(fmt::format("{} | sed -n '1p; 1!{{/{}/p}}'", command, pattern)).numbers(column);
  }
};

TEST_F(ManyFitsByShell, AGroupsFitIsThatOfItsOwnRows) {
  for (const std::string model :
       {"-x price,week --interval prediction",
        "--terms 'poly(week, degree=3)*price' --se hc3 --interval confidence",
        "-x price,week --solver lasso --standardize --fold-column f --interval conformal",
        "-x price,week --solver ridge --select loo", "-x price,week --loss huber",
        "--terms 'price + smooth(week)' --interval prediction",
        "-x price,week --solver ridge --time week --horizon 3 --cv 4"}) {
    const std::string flags = " -y sales --print predictions --keep store,week " + model;
    const std::string column = model.find("--interval") == model.npos ? "prediction" : "upper";
    const std::vector<double> alone = ok("basisfit fit s03.csv" + flags).numbers(column);
    for (const std::string file : {"sorted.csv", "shuffled.csv"}) {
      const std::string by_week = " | (read -r header; echo $header; sort -t, -k2,2n)";
      EXPECT_THAT(picked(fmt::format("basisfit fit --by store {}{}{}", file, flags, by_week),
                         "^s03", column),
                  near(alone, 1e-6))
          << file << " " << model;
    }
  }
}

TEST_F(ManyFitsByShell, ATargetsFitIsThatOfItsOwnRun) {
  ok("sed '5s/,[^,]*,\\(.\\)$/,,\\1/' sorted.csv > gap.csv");
  for (const std::string file : {"sorted.csv", "gap.csv"}) {
    for (const std::string model :
         {"", " --solver elastic-net --fold-column f", " --absorb store --cluster store"}) {
      const std::string fit = fmt::format("basisfit fit -x price,week {}{}", file, model);
      for (const std::string target : {"sales", "returns"}) {
        EXPECT_THAT(picked(fit + " -y sales,returns", "^" + target, "weight"),
                    near(ok(fmt::format("{} -y {}", fit, target)).numbers("weight"), 1e-9))
            << fit;
      }
    }
  }
}

TEST_F(ManyFitsByShell, AbsorbedLevelsAreUnpenalizedIndicators) {
  for (const std::string model :
       {"", "--se hc1", "--row-weights returns --fold-column f", "--select loo",
        "--solver lasso --lambda 300 --fold-column f", "--solver ridge --lambda 30 --select loo"}) {
    const std::string fit = "basisfit fit shuffled.csv -y sales --save-stats s.csv " + model;
    const std::string exempt = model.find("--solver") == model.npos ? "" : " --unpenalized store";
    const Ran absorbed = ok(fit + " -x price,week --absorb store"),
              absorbed_stats = ok("cat s.csv");
    const Ran plain = ok(fit + exempt + " -x price,week,store | grep -v -e store= -e intercept"),
              plain_stats = ok("cat s.csv");
    EXPECT_THAT(absorbed.numbers("weight"), near(plain.numbers("weight"), 1e-9)) << model;
    if (exempt.empty()) {
      EXPECT_THAT(absorbed.numbers("std_error"), near(plain.numbers("std_error"), 1e-9)) << model;
    }
    for (const char* name : {"rss", "df", "cv_mse", "loo_mse"})
      EXPECT_THAT(absorbed_stats.value(name),
                  testing::NanSensitiveDoubleNear(plain_stats.value(name), 1e-7))
          << model << name;
  }
  EXPECT_THAT(ok("basisfit fit sorted.csv -y sales -x price,week --absorb week").err,
              HasSubstr("absorbed"));
}

TEST_F(ManyFitsByShell, MergedSummariesGiveTheSameFits) {
  ok("head -n 50 sorted.csv > a.csv; sed 2,50d sorted.csv > b.csv");
  for (const std::string model :
       {"-y sales,returns -x price,week --by store", "-y sales -x price,week --absorb store",
        "-y sales --terms 'price + smooth(week) + shrink(store)'"}) {
    const Ran rows = ok("basisfit fit sorted.csv --save-model m.json " + model);
    const Ran merged =
        ok("for part in a b; do basisfit summarize $part.csv --like m.json -o $part.sum; done\n"
           "basisfit merge b.sum a.sum -o - | basisfit fit");
    EXPECT_THAT(merged.numbers("weight"), near(rows.numbers("weight"), 1e-6)) << model;
    EXPECT_THAT(merged.numbers("std_error"), near(rows.numbers("std_error"), 1e-6)) << model;
  }
}

TEST_F(ManyFitsByShell, OneFileSendsEachRowToItsGroup) {
  const std::string flags = " --keep none --interval prediction";
  const Ran fitted =
      ok("basisfit fit shuffled.csv -y sales,returns -x price --by store --save-model m.json "
         "--print predictions" +
         flags);
  EXPECT_EQ(ok("basisfit predict m.json shuffled.csv" + flags).out, fitted.out);
  expect_refusal("printf 'store,price\\nnew,5\\n' | basisfit predict m.json", 1, "store=new");
}

TEST_F(ManyFitsByShell, ATinyGroupCostsOneWarningAndNoOtherFit) {
  ok("printf 't1,1,5,200,5,0\\nt2,1,5,200,5,0\\n' >> sorted.csv");
  const std::string fit =
      "basisfit fit sorted.csv -y sales -x price,week --by store --solver lasso --standardize "
      "--lambda 1,9 ";
  const Ran ran = ok(fit);
  EXPECT_THAT(ran.err, HasSubstr("store=t1 and likewise 1 more fit (store=t2)"));
  EXPECT_THAT(ran.cells("store"), testing::Contains("s04"));
  expect_refusal(fit + "--strict --save-model m.json", 1, "--strict");
  EXPECT_FALSE(files().contains("m.json"));
}

// A file keeps its rows, while a pipe's groups are summed as it is parsed. Predictions need the
// rows, so with them the groups are sorted and fitted one by one.
TEST_F(ManyFitsByShell, GroupsThatAreSummedInPassingAreThoseOfTheSortedRows) {
  const std::vector<std::string> spellings{
      R"("s" g)", R"((i % 50 ? "north" : "North") sprintf("%c%c", 97 + g % 26, 97 + g / 26))",
      R"(g (i > 20000 && i % 2 ? ".0" : ""))", R"((i == 777 ? "alone" : i % 999 ? "s" g : ""))"};
  for (const std::string& group : spellings) {
    write_rows(
        "a,b,v,y,g", 24000,
        fmt::format(R"(u, (i % 97 ? w : ""), 1 + i % 3, (g = int(w * 300)) * u + e, {})", group));
    const std::string fit = "basisfit fit -x a,b -y y --by g --row-weights v --save-model m.json ";
    ok(fit + "d.csv --print predictions");
    const Ran sorted = ok("basisfit show m.json");
    for (const std::string& command : {fit + "d.csv", "cat d.csv | " + fit}) {
      const Ran summed = ok(command + " --verbose");
      EXPECT_THAT(summed.err, HasSubstr("summarize the groups")) << group;
      EXPECT_EQ(summed.cells("g"), sorted.cells("g")) << group;
      EXPECT_THAT(summed.numbers("weight"), near(sorted.numbers("weight"), 1e-9)) << group;
      const bool mixes_cases = group == spellings[1];
      EXPECT_EQ(summed.err.find("in case") != std::string::npos, mixes_cases) << group;
      if (mixes_cases) ok("printf 'a,b,g\\n1,1,NORTHBA\\n' | basisfit predict m.json");
    }
  }
}

TEST_F(ManyFitsByShell, ThreadsChangeNoByte) {
  write_large("d.csv");
  for (const std::string model :
       {"-y y,b -x a --by g --cv 3", "--absorb g --cluster g", "--loss huber -x a"}) {
    const std::string fit = "basisfit fit d.csv --save-model - " + model + " --threads ";
    EXPECT_EQ(ok(fit + "1").out, ok(fit + "3").out) << model;
  }
}

// They were made from data/stores.csv's first 120 rows: -y sales,returns -x price --by store.
TEST_F(ManyFitsByShell, FilesOfSeveralFitsStillOpen) {
  const std::vector<double> expected =
      ok("basisfit fit s03.csv -y returns -x price").numbers("weight");
  for (const std::string& command :
       {"show " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version2_fits.json"),
        "fit " + shell_word(BASISFIT_SOURCE_DIR "/tests/summary/version2_fits.sum"),
        "show " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version3_fits.json"),
        "show " + shell_word(BASISFIT_SOURCE_DIR "/tests/model/version3_rows.json"),
        "fit " + shell_word(BASISFIT_SOURCE_DIR "/tests/summary/version3_fits.sum")})
    EXPECT_THAT(picked("basisfit " + command, "^s03,returns\\|^returns,s03", "weight"),
                near(expected, 1e-9));
}

TEST_F(Cli, ASummaryOfAbsorbedLevelsNeedsItsIntercept) {
  ok("basisfit summarize data/stores.csv -y sales --terms 'price + factor(week)' --absorb store -o "
     "s.sum");
  expect_refusal("basisfit fit s.sum --no-intercept", 2, "absorbed or shrunk levels");
}

TEST_F(Cli, EachGroupThatFailsGivesItsOwnReason) {
  write("d.csv", "g,x,y\na,1,1\na,2,3\na,3,2\na,4,6\nb,1,1\n");
  EXPECT_THAT(ok("basisfit fit d.csv -x x --by g --solver ridge --select aic").err,
              testing::HasSubstr("g=b: there is no fit: --select aic needs more rows"));
}

TEST_F(Cli, EachGroupChoosesItsOwnDegree) {
  const std::string fit = "basisfit fit -y price -x area --basis poly --degree 1,2,3 ";
  const Ran all = ok(fit + "data/houses.csv --by district --save-model m.json");
  const Ran hills = ok("grep -E 'district|hills' data/houses.csv | " + fit);
  ASSERT_EQ(hills.numbers("weight").size(), 4);
  const Ran shown = ok("basisfit show m.json | grep -E 'district|hills'");
  EXPECT_EQ(shown.cells("term"), hills.cells("term"));
  EXPECT_THAT(shown.numbers("weight"), near(hills.numbers("weight"), 1e-8));
  EXPECT_THAT(all.err, testing::HasSubstr("with other numbers"));
  EXPECT_EQ(ok("basisfit predict m.json data/houses.csv --interval confidence --contributions")
                .lines()
                .size(),
            301);
  expect_refusal("basisfit show m.json --print covariance", 2, "the same terms");
}

TEST_F(Cli, EachFitFillsGapsWithItsOwnMeans) {
  write("d.csv",
        "g,x,y,z\nb,101,1,\nb,102,2.1,\nb,103,2.9,\nb,,4,\na,1,1,1\na,,2,2\na,3,3.1,3.1\na,2,2.2,2."
        "2\n");
  const std::string flags = " --terms 'sqrt(x)' --missing impute ";
  const Ran alone = ok("grep -v ^b d.csv | basisfit fit -y y --print predictions" + flags);
  const auto expect_alike = [&](const std::string& make_model, const std::string& column) {
    const Ran ran = ok(make_model + " --save-model - | basisfit predict - <(grep -v ^b d.csv)");
    EXPECT_THAT(ran.numbers(column), near(alone.numbers("prediction"), 1e-9)) << make_model;
  };
  expect_alike("basisfit fit d.csv -y y --by g" + flags, "prediction");
  expect_alike("basisfit fit d.csv -y y,z" + flags, "prediction_z");
  expect_alike("basisfit summarize d.csv -o - -y y --by g" + flags + "| basisfit fit",
               "prediction");
  ok("basisfit fit d.csv -y y --by g --save-model like.json" + flags);
  expect_alike("basisfit summarize d.csv -o - --like like.json | basisfit fit", "prediction");
  expect_alike(
      "cat <(head -n1 d.csv) <(grep ^a d.csv) | basisfit summarize -o - --like like.json | "
      "basisfit fit",
      "prediction");
}

TEST_F(Cli, AnAbsorbedColumnIsTheMarginOfItsProducts) {
  const std::string fit = "basisfit fit data/houses.csv -y price --print parts --terms ";
  const std::vector<double> absorbed =
      ok(fit + "'area + area:district' --absorb district | grep -E '^(part|area)'")
          .numbers("importance");
  EXPECT_THAT(
      absorbed,
      near(ok(fit + "'area*district' | grep -E '^(part|area)'").numbers("importance"), 1e-8));
}

TEST_F(Cli, LevelsThatAreNestedInClustersCountAsInFixest) {
  // From feols(sales ~ price | store + week, cluster = ~store).
  const Ran ran =
      ok("basisfit fit data/stores.csv -y sales -x price --absorb store,week --cluster store");
  EXPECT_THAT(ran.numbers("std_error"), near({1.08905286858}, 1e-10));
}

TEST_F(Cli, ShardsAgreeOnTheLevelOfAnAbsorbedGap) {
  ok(R"(make() { awk -v l=$1 -v k=$2 'BEGIN { n = split(l, s, ","); print "y,x,s"; for (i = 0; i < 24; i++) print sin(i * k) + i % n "," cos(i) "," s[1 + i % n] }'; }
        make a,b, 1 > few.csv; make a,b,c,d, 2 > more.csv; make a,b 3 > none.csv)");
  const std::string model = " -x x --absorb s --missing impute ";
  const std::vector<double> whole =
      ok("basisfit fit few.csv more.csv none.csv" + model).numbers("weight");
  ok("basisfit fit few.csv --save-model m.json" + model);
  for (const std::string& flags : {model, std::string(" --like m.json ")}) {
    const Ran ran = ok("for f in none few more; do basisfit summarize $f.csv -o $f.sum" + flags +
                       "; done; basisfit fit {none,few,more}.sum");
    EXPECT_THAT(ran.numbers("weight"), near(whole, 1e-10)) << flags;
  }
}

// The table of inputs needs all models at once, so asking for it gives the plain way.
TEST_F(Cli, ManyGroupsAreWrittenAsTheyAreFittedWithTheSameBytes) {
  write_rows(
      "g,h,x,w,y,z", 9000,
      R"(int(600 * u * u), int(3 * w), u, w, (i % 50 == 0 || u > 0.998 ? "" : u + e), w - e)");
  for (const std::string flags :
       {"-y y -x x,w", "-y y,z -x x,w --format json", "-y z -x x --absorb h --print stats",
        "-y z -x x,w --solver ridge --lambda 1 --format table", "-y z -x x --loss huber",
        "-y z -x x,w --solver ridge --cv 3"}) {
    const std::string fit =
        "basisfit fit d.csv --by g --save-stats s.csv --save-model m.json " + flags;
    const Ran plain = ok(fit + " --save-inputs i.csv; cat s.csv m.json");
    ASSERT_GT(plain.lines().size(), 2000) << flags;
    for (const std::string threads : {"1", "3"}) {
      const Ran early = ok(fmt::format("{} --threads {}; cat s.csv m.json", fit, threads));
      EXPECT_TRUE(early.out == plain.out) << flags;
      EXPECT_EQ(early.err, plain.err) << flags;
    }
  }
}

TEST_F(Cli, ManyGroupsKeepTheirOrderOnOneStream) {
  write_rows("g,x,y", 6000, "i % 600, u, u + e");
  const std::string fit = "basisfit fit d.csv --by g --print weights --save-model ";
  EXPECT_TRUE(ok(fit + "-").out == ok(fit + "m.json > w.csv; cat m.json w.csv").out);
  EXPECT_TRUE(ok("basisfit show m.json --print weights").out == read("w.csv"));
}

TEST_F(Cli, TheLastOfManyGroupsCanStillFailTheRunBeforeAnyOutput) {
  write_rows("g,x,y", 20001, "int(i / 10), u, u + e");
  expect_refusal(
      "basisfit fit d.csv --by g --strict --save-stats - --print weights --save-model m.json", 1,
      "g=2000");
  EXPECT_THAT(files(), testing::ElementsAre("d.csv"));
}

TEST_F(Cli, TheFirstOfManyGroupsMayAllFail) {
  write_rows("g,x,y", 3300, "(i < 300 ? i : 300 + i % 100), u, u + e");
  const Ran ran = ok("basisfit fit d.csv --by g --solver ridge --select loo");
  EXPECT_THAT(ran.err, HasSubstr("there is no fit"));
  EXPECT_EQ(ran.numbers("weight").size(), 200);
}

TEST_F(Cli, TheModelsOfManyGroupsAreNotHeld) {
  write_rows("g,x,y", 120000, "int(i / 4), u, u + e");
  const std::string fit = "basisfit fit d.csv --by g --memory 50M --save-model m.json";
  EXPECT_EQ(ok(fit).lines().size(), 60001);
}

}  // namespace
}  // namespace basisfit
