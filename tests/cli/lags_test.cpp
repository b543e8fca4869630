#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

class Lags : public Cli {
 protected:
  /// y = 2 + y₋₁/2 + x₋₁ + noise, with t from 0, and the first lag of each made by hand.
  void write_series(int rows) {
    write_rows(
        "t,x,y,x1,y1", rows,
        R"(i, x = w, y = 2 + old_y / 2 + old_x + e, i ? old_x : "", i ? old_y : ""; old_x = x; old_y = y)");
  }

  /// The weights of y on its first lag, and the last y.
  std::array<double, 3> fit_first_lag(const std::string& flags = "") {
    const std::vector<double> w =
        ok("basisfit fit d.csv --time t --terms 'lag(y, 1)' --save-model m.json " + flags)
            .numbers("weight");
    return {w[0], w[1], ok("cat d.csv").numbers("y").back()};
  }
};

TEST_F(Lags, AreTheColumnsThatOneWouldShiftByHand) {
  write_series(80);
  for (const std::string flags : {"", "--solver ridge --standardize --lambda 2", "--family gamma",
                                  "--quantile 0.37", "--loss huber", "--log-target"}) {
    const std::vector<double> by_hand =
        ok("basisfit fit d.csv -y y --terms 'spline(y1, count=4) + I(x - x1) + log(y1):x1' " +
           flags)
            .numbers("weight");
    EXPECT_THAT(ok("(head -1 d.csv; tail -n +2 d.csv | sort -t, -k2) | basisfit fit -y y --time t "
                   "--terms 'spline(lag(y), count=4) + diff(x) + lag(log(y), 1):lag(x, 1)' " +
                   flags)
                    .numbers("weight"),
                near(by_hand, 1e-6))
        << flags;
  }
}

TEST_F(Lags, HaveNamesThatOtherFlagsTake) {
  write_series(60);
  const std::string fit =
      "basisfit fit d.csv --time t --format tsv --terms 'lag(x, 0:2) + lag(rolling(y, 3), 2) + "
      "lag(diff(y), 1)' ";
  EXPECT_EQ(ok(fit + "| cut -f 1 | xargs").out,
            "term (intercept) x lag(x,1) lag(x,2) lag(rolling(y,3),2) lag(diff(y),1)\n");
  EXPECT_EQ(ok(fit + "--solver lasso --standardize --lambda 1e6 --unpenalized 'lag(x,1),x' "
                     "--nonzero | cut -f 1 | xargs")
                .out,
            "term (intercept) x lag(x,1)\n");
}

TEST_F(Lags, AMeanOfLagsIsTheirSumOverTheirCount) {
  write_series(60);
  EXPECT_THAT(ok("basisfit fit d.csv --time t --terms 'rolling(y, 3) + rolling(sqrt(y), 2)' "
                 "--format tsv | cut -f 2")
                  .numbers("weight"),
              near(ok("basisfit fit d.csv --time t --terms 'I((lag(y,1) + lag(y,2) + lag(y,3))/3) "
                      "+ I((sqrt(lag(y,1)) + sqrt(lag(y,2)))/2)'")
                       .numbers("weight"),
                   1e-8));
}

TEST_F(Lags, ForecastsFeedEachOther) {
  write_series(50);
  auto [a, b, y] = fit_first_lag();
  const std::vector<double> expected{y = a + b * y, y = a + b * y, y = a + b * y, a + b * y};
  EXPECT_THAT(ok("basisfit predict m.json --ahead 4").numbers("prediction"), near(expected));
  // In any order, and across a step that has no row.
  EXPECT_THAT(ok(R"(printf 't\n53\n50\n51\n' | basisfit predict m.json)").numbers("prediction"),
              near({expected[3], expected[0], expected[1]}));
  EXPECT_THAT(
      ok(R"(printf 't,y\n50,9\n51,\n52,\n' | basisfit predict m.json)").numbers("prediction"),
      near({expected[0], a + b * 9, a + b * (a + b * 9)}));
}

TEST_F(Lags, TheRecursionOfALogarithmStaysOnTheTargetsScale) {
  write_series(50);
  const double last = ok("cat d.csv").numbers("y").back();
  for (const std::string flags : {"--log-target", "--family poisson"}) {
    const std::vector<double> w = ok("basisfit fit d.csv --time t --terms 'log(lag(y, 1))' "
                                     "--save-model m.json --format tsv " +
                                     flags + " | cut -f 2")
                                      .numbers("weight");
    const double first = std::exp(w[0]) * std::pow(last, w[1]);
    EXPECT_THAT(ok("basisfit predict m.json --ahead 2").numbers("prediction"),
                near({first, std::exp(w[0]) * std::pow(first, w[1])}, 1e-9));
  }
}

TEST_F(Lags, ABacktestAndATestSetForecastAsAModelOfTheEarlierRowsDoes) {
  write_series(90);
  ok("head -81 d.csv > early.csv; (head -1 d.csv; tail -10 d.csv) > late.csv; cut -d, -f 1,2 "
     "late.csv > inputs.csv");
  for (const std::string flags : {"", "--family gamma", "--quantile 0.37",
                                  "--solver ridge --standardize --convention mean --lambda 0.1"}) {
    const std::string fit =
        "basisfit fit -y y --time t --terms 'lag(y, 1:2) + x + lag(x, 1)' " + flags;
    ok(fit + " early.csv --save-model m.json");
    const std::vector<double> expected =
                                  ok("basisfit predict m.json inputs.csv").numbers("prediction"),
                              targets = ok("cat late.csv").numbers("y");
    EXPECT_THAT(ok(fit + " d.csv --horizon 10 --cv 2 --print held-out --keep none | sed 2,11d")
                    .numbers("prediction"),
                near(expected, 1e-7))
        << flags;
    double mse = 0;
    for (std::size_t i = 0; i < 10; ++i) mse += std::pow(targets[i] - expected[i], 2) / 10;
    EXPECT_NEAR(ok(fit + " d.csv --test-where 't>79' --print stats").value("test_mse"), mse, 1e-7)
        << flags;
    EXPECT_NEAR(ok(fit + " early.csv --test late.csv --print stats").value("test_mse"), mse, 1e-7)
        << flags;
  }
}

TEST_F(Lags, TheHeldOutRowsGiveTheScores) {
  write_series(90);
  for (const std::string flags :
       {"--terms x --cv 4", "--time t --terms x --horizon 5",
        "--time t --terms 'lag(y, 1)' --horizon 5 --solver lasso --standardize"}) {
    const Ran ran = ok("basisfit fit d.csv -y y --save-stats s.csv --print held-out " + flags);
    double squares = 0, sizes = 0;
    const std::vector<double> residuals = ran.numbers("residual");
    for (const double residual : residuals) {
      squares += residual * residual;
      sizes += std::abs(residual);
    }
    const auto rows = static_cast<double>(residuals.size());
    EXPECT_NEAR(ok("cat s.csv").value("cv_mse"), squares / rows, 1e-9) << flags;
    EXPECT_NEAR(ok("cat s.csv").value("cv_mae"), sizes / rows, 1e-9) << flags;
  }
}

TEST_F(Lags, TheNaiveForecastIsTheBetterOfTheLastValueAndTheLastSeason) {
  write_rows("month,y", 72,
             R"(sprintf("%d-%02d-01", 2010 + i / 12, i % 12 + 1), 100 * (i % 12) + i)");
  EXPECT_NEAR(ok("basisfit fit d.csv --time month --horizon 180 --print stats").value("naive_rmse"),
              12, 1e-9);
  write_rows("t,y", 40, "i, i");
  EXPECT_NEAR(ok("basisfit fit d.csv --time t --horizon 2 --print stats").value("naive_rmse"),
              std::sqrt(2.5), 1e-9);
}

TEST_F(Lags, AMissingDayIsAGapButAHolidayIsNone) {
  ok("for i in $(seq 0 59); do date -ud \"2024-01-01 + $i days\" \"+%F,%u,$((i * i % 17))\"; done "
     "| sed '1i day,weekday,y' | grep -v 01-17 > all.csv; grep -v ',[67],' all.csv > work.csv");
  const std::string flags = " --time day --terms 'lag(y, 1)' --print stats --save-model m.json";
  EXPECT_EQ(ok("basisfit fit all.csv" + flags).value("rows_dropped"), 2);
  EXPECT_EQ(ok("basisfit fit work.csv" + flags).value("rows_dropped"), 1);
  const Ran ahead = ok("basisfit predict m.json --ahead 9");
  EXPECT_EQ(ahead.cells("day")[1], "2024-03-04");
  EXPECT_EQ(ok(R"(printf 'day\n2024-03-13\n' | basisfit predict m.json)").cells("prediction")[0],
            ahead.cells("prediction")[8]);
}

TEST_F(Lags, EachSeriesHasItsOwnPast) {
  write_rows("g,t,y", 120,
             R"((i % 3 ? i % 3 == 1 ? "north" : "south" : "east"), int(i / 3), 10 * (i % 3) + e)");
  ok("basisfit fit d.csv --time t --by g --terms 'lag(y, 1:2)' --save-model by.json");
  ok("basisfit fit d.csv --time t --series g --terms 'g*lag(y, 1:2)' --save-model one.json");
  const Ran by = ok("basisfit predict by.json --ahead 3"),
            one = ok("basisfit predict one.json --ahead 3");
  EXPECT_EQ(by.cells("g"), one.cells("g"));
  EXPECT_THAT(one.numbers("prediction"), near(by.numbers("prediction"), 1e-8));
  for (const std::string model : {"by.json", "one.json"})
    EXPECT_THAT(ok(R"(printf 'g,t\nSouth,42\n' | basisfit predict )" + model).numbers("prediction"),
                near({by.numbers("prediction").back()}, 1e-8));
}

TEST_F(Lags, FaultsNameTheirCause) {
  write_rows("g,t,x,y", 40, "i % 2, int(i / 2), u, e");
  expect_refusal("basisfit fit d.csv --time t --terms 'lag(y, 1)'", 1, "--series");
  expect_refusal("basisfit fit d.csv --time x --terms 'lag(y, 1)'", 1, "no common step");
  expect_refusal("basisfit fit d.csv --time t --series g --terms 'lag(y, 30)'", 1, "shorter lags");
  expect_refusal("basisfit fit d.csv --time t --series g --terms 'lag(y, -1)'", 2,
                 "whole number of steps");
  expect_refusal("basisfit fit d.csv --time t --series g --terms 'diff(y)'", 2, "target");
  expect_refusal("basisfit fit d.csv --time t --series g -y x,y --terms 'lag(y, 1)'", 2,
                 "one target");
  ok("basisfit fit d.csv --time t --series g --terms 'lag(x, 2)' --save-model m.json && basisfit "
     "predict m.json --ahead 2");
  expect_refusal("basisfit predict m.json --ahead 3", 2, "future values of \"x\"");
}

TEST_F(Lags, ABandWidensWithTheLeadSinceTheLastKnownTarget) {
  write_rows("t,y", 400, "i, level += e");
  fit_first_lag("--horizon 8 --interval conformal");
  const Ran ahead = ok("basisfit predict m.json --ahead 8 --interval conformal");
  const auto width = [](const Ran& ran, std::size_t row) {
    return ran.numbers("upper")[row] - ran.numbers("lower")[row];
  };
  EXPECT_GT(width(ahead, 7), 1.5 * width(ahead, 0));
  const Ran known =
      ok(R"(seq 400 420 | sed 's/$/,1/; 1i t,y' | basisfit predict m.json --interval conformal)");
  EXPECT_NEAR(width(known, 20), width(ahead, 0), 1e-9);
}

TEST_F(Lags, AnEventAndItsEveHaveTheirOwnWeights) {
  write_rows(
      "day,y", 28,
      R"(sprintf("2024-02-%02d", i + 1), 10 + 5 * (i % 10 == 4) - 2 * (i % 10 == 3) + 7 * (i == 20))");
  ok(R"(printf 'name,when\nfair,2024-02-05\nfair,2024-02-15\nfair,2024-02-25\n"a ""b""",2024-02-21\nfair,2024-03-01\n' > e.csv)");
  const Ran ran = ok(
      R"(basisfit fit d.csv --time day --events e.csv --terms 'event(day) + event(day + 1, "fair")' --save-model m.json)");
  EXPECT_THAT(ran.numbers("weight"), near({10, 7, 5, -2}, 1e-9));
  EXPECT_THAT(ok("rm e.csv; basisfit predict m.json --ahead 3").numbers("prediction"),
              near({8, 15, 10}, 1e-9));
}

TEST_F(Lags, TheAutomaticBasisBeatsTheNaiveForecastAndSeesNoFuture) {
  const std::string fit =
      "basisfit fit --time date --basis auto --horizon 14 --events data/holidays.csv ";
  const Ran stats =
      ok(fit + "data/sales.csv --strict --print stats --save-held-out held.csv --keep none");
  EXPECT_LT(stats.value("cv_rmse"), 0.9 * stats.value("naive_rmse"));
  ok("head -n -14 data/sales.csv | " + fit + "--save-model m.json");
  EXPECT_THAT(ok("head -1 held.csv; tail -14 held.csv").numbers("prediction"),
              near(ok("basisfit predict m.json --ahead 14").numbers("prediction"), 1e-2));
}

TEST_F(Lags, ExportedCodeTakesThemByName) {
  write_series(50);
  const auto [a, b, y] = fit_first_lag();
  const Ran ran = ok(
      R"py(basisfit export m.json --as python > m.py && python3 -c 'import m; print("y"); print(m.predict({"lag(y,1)": 3}))')py");
  EXPECT_THAT(ran.err, HasSubstr("lagged values as parameters"));
  EXPECT_THAT(ran.numbers("y"), near({a + 3 * b}, 1e-9));
}

TEST_F(Cli, AHolidayAfterAMissingDayIsStillLearned) {
  ok("grep -vE -- '-12-(18|24)' data/sales.csv > d.csv");
  ok("basisfit fit d.csv --time date --horizon 14 --basis auto --events data/holidays.csv "
     "--save-model m.json");
  EXPECT_LT(ok("basisfit show m.json").value("event(date)=Christmas"), -100);
}

TEST_F(Cli, AnImputedLagIsAnEarlierValue) {
  write("d.csv", "t,y\n1,1\n2,3\n3,2\n5,7\n6,4\n20,5\n21,9\n");
  const std::string fit = "basisfit fit d.csv --time t --terms 'lag(y, 1)' --se classical";
  write("pairs.csv", "x,y\n1,3\n3,2\n2,7\n7,4\n5,9\n");
  EXPECT_THAT(ok(fit + " --missing impute").numbers("weight"),
              near(ok("basisfit fit pairs.csv").numbers("weight")));
}

TEST_F(Cli, AHorizonInMonthsIsNotTakenForDays) {
  write_rows("month,y", 60, R"(sprintf("%d-%02d-01", 2000 + i / 12, i % 12 + 1), i + e)");
  expect_refusal("basisfit fit d.csv --time month --horizon 12", 1, "--horizon 366");
}

}  // namespace
}  // namespace basisfit
