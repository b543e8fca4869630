#include "cli/shell.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

class Panels : public Cli {
 protected:
  /// x shares the noise e with y, and z moves it by `strength`.
  void write_instrumented(double strength) {
    write_rows("z,q,b,g,v,x,y", 300,
               fmt::format("z = u - 0.5, q = cos(i), w, i % 7, 1 + i % 3, x = {} * z + q / 50 + e "
                           "/ 2 + cos(i * i * i), 2 * x + w + i % 7 + e",
                           strength));
  }
};

TEST_F(Panels, OneInstrumentGivesTheRatioOfCovariances) {
  write_instrumented(4);
  const Ran rows = ok("cat d.csv");
  const std::vector<double> z = rows.numbers("z"), x = rows.numbers("x"), y = rows.numbers("y");
  const double centre = std::reduce(z.begin(), z.end()) / 300;
  const auto with_z = [&](const std::vector<double>& other) {
    return std::transform_reduce(z.begin(), z.end(), other.begin(), 0.0, std::plus(),
                                 [&](double a, double b) { return (a - centre) * b; });
  };
  const double slope = with_z(y) / with_z(x),
               intercept =
                   (std::reduce(y.begin(), y.end()) - slope * std::reduce(x.begin(), x.end())) /
                   300;
  double squares = 0, meat = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    squares += std::pow(y[i] - intercept - slope * x[i], 2);
    meat += std::pow((z[i] - centre) * (y[i] - intercept - slope * x[i]), 2);
  }
  const std::string fit = "basisfit fit d.csv -x x --endogenous x --instruments z";
  EXPECT_THAT(ok(fit).numbers("weight"), near({intercept, slope}, 1e-10));
  EXPECT_NEAR(ok(fit).numbers("std_error")[1], std::sqrt(squares / 298 * with_z(z)) / with_z(x),
              1e-10);
  EXPECT_NEAR(ok(fit + " --se hc0").numbers("std_error")[1], std::sqrt(meat) / with_z(x), 1e-10);
  EXPECT_NEAR(ok(fit + " --print stats").value("rss"), squares, 1e-8);
}

TEST_F(Panels, AnInputThatIsItsOwnInstrumentGivesLeastSquares) {
  write_instrumented(4);
  ok("awk -F, '{ print $0 \",\" (NR == 1 ? \"copy\" : $6) }' d.csv > e.csv");
  for (const std::string flags :
       {"", "--se hc3 --absorb g", "--cluster g --row-weights v", "--se hac:2"}) {
    const std::string fit = "basisfit fit e.csv --terms 'poly(x) + b + x:b' " + flags;
    const Ran plain = ok(fit),
              own = ok(fit + " --endogenous x --instruments 'poly(copy) + copy:b'");
    for (const std::string column : {"weight", "std_error"})
      EXPECT_THAT(own.numbers(column), near(plain.numbers(column), 1e-8)) << flags;
  }
}

TEST_F(Panels, TheFirstStagesFIsThatOfItsOwnFit) {
  write_instrumented(4);
  for (const std::string flags : {"", "--se hc1", "--cluster g --se cr1"}) {
    const double t = ok("basisfit fit d.csv -y x -x z,b " + flags).numbers("t")[1];
    EXPECT_NEAR(
        ok("basisfit fit d.csv -x x,b --endogenous x --instruments z --print stats " + flags)
            .value("first_stage_f"),
        t * t, 1e-6)
        << flags;
  }
}

TEST_F(Panels, AWeakInstrumentsIntervalHasTheWeightsThatLeaveItNothingToExplain) {
  write_instrumented(0.6);
  for (const std::string flags : {"", "--se hc1"}) {
    const Ran ran = ok(
        "basisfit fit d.csv -x x,b --endogenous x --instruments z --absorb g --save-model m.json " +
        flags);
    EXPECT_THAT(ran.err, HasSubstr("Anderson and Rubin"));
    EXPECT_EQ(ok("basisfit show m.json").out, ran.out);
    const auto p_value_at = [&](const std::string& weight) {
      return ok(fmt::format("basisfit fit d.csv --terms 'z + b + offset(({})*x)' --absorb g {}",
                            weight, flags))
          .numbers("p_value")[0];
    };
    for (const std::string end : {"lower", "upper"})
      EXPECT_NEAR(p_value_at(ran.cells(end)[0]), 0.05, 1e-8) << flags;
    EXPECT_NEAR(p_value_at("0"), ran.numbers("p_value")[0], 1e-10);
  }
  const Ran useless = ok("basisfit fit d.csv -x x --endogenous x --instruments b");
  EXPECT_EQ(useless.cells("lower")[1] + useless.cells("upper")[1], "-infinf");
}

// With the weight of b fixed, the test is whether z and b explain y − w·x, for the w at which they
// explain least. Their share of its variation is the least root of det(total·λ − explained) = 0.
TEST_F(Panels, AnotherWeightsIntervalAllowsForTheWeakOne) {
  write_instrumented(0.6);
  const Ran ran = ok("basisfit fit d.csv -x x,b --endogenous x --instruments z");
  const auto least_f = [&](const std::string& weight) {
    // The sums of squares of y − weight·b − w·x, for w = 0, 1 and −1.
    std::vector<double> total, explained;
    for (const int w : {0, 1, -1}) {
      ok(fmt::format(
          R"(awk -F, 'NR == 1 {{ print "z,b,y"; next }} )"
          R"({{ printf "%s,%s,%.17g\n", $1, $3, $7 - ({}) * $3 - ({}) * $6 }}' d.csv > r.csv)",
          weight, w));
      const Ran fit = ok("basisfit fit r.csv --print stats");
      total.push_back(fit.value("rss") / (1 - fit.value("r2")));
      explained.push_back(total.back() - fit.value("rss"));
    }
    const auto entries = [](const std::vector<double>& s) {
      return std::array{s[0], (s[2] - s[1]) / 4, (s[1] + s[2]) / 2 - s[0]};
    };
    const auto t = entries(total), e = entries(explained);
    const double a = t[0] * t[2] - t[1] * t[1], c = e[0] * e[2] - e[1] * e[1],
                 half = (t[0] * e[2] + t[2] * e[0]) / 2 - t[1] * e[1],
                 share = (half - std::sqrt(half * half - a * c)) / a;
    return 297 * share / (1 - share);
  };
  constexpr double kCriticalF = 3.872959;  // R: qf(0.95, 1, 297)
  for (const std::string end : {"lower", "upper"})
    EXPECT_NEAR(least_f(ran.cells(end)[2]), kCriticalF, 1e-5) << end;
  // An interval at the level 1 − p ends at 0.
  const Ran touching =
      ok(fmt::format("basisfit fit d.csv -x x,b --endogenous x --instruments z --level {}",
                     1 - ran.numbers("p_value")[2]));
  EXPECT_NEAR(touching.numbers("lower")[2], 0, 1e-6);
}

TEST_F(Panels, InstrumentsThatCannotTellTwoTermsApartGiveThemNoTest) {
  write_rows("z,q,a,b,y", 300, "u, w, 9 * (u + w) + e, 9 * (u + w) + cos(i * i * i), e + cos(i)");
  const Ran ran = ok("basisfit fit d.csv --endogenous a,b --instruments 'z + q'");
  EXPECT_THAT(ran.err, HasSubstr("too weak"));
  EXPECT_THAT(ran.cells("lower"), testing::ElementsAre("", "", ""));
}

TEST_F(Panels, ASavedModelNeedsNoInstruments) {
  write_instrumented(4);
  const std::vector<double> w = ok("basisfit fit d.csv --terms 'I(x/2) + b' --endogenous x "
                                   "--instruments 'I(2*z) + q' --save-model m.json")
                                    .numbers("weight");
  EXPECT_THAT(ok(R"(printf 'b,x\n1,4\n' | basisfit predict m.json)").numbers("prediction"),
              near({w[0] + 2 * w[1] + w[2]}, 1e-10));
}

TEST_F(Panels, WhatInstrumentsCannotGoWithIsNamed) {
  write_instrumented(4);
  const std::string fit = "basisfit fit d.csv --endogenous x ";
  expect_refusal(fit + "--terms 'poly(x)' --instruments z", 2,
                 "2 endogenous terms and 1 instrument");
  expect_refusal(fit + "-x x,z --instruments z", 2, "the other terms determine");
  expect_refusal(fit + "-x x --instruments 'z:x'", 2, "both endogenous and an instrument");
  expect_refusal(fit + "-x x --instruments z --solver ridge", 2, "--solver");
  expect_refusal(fit + "-x x --instruments z --quantile 0.5", 2, "--quantile");
  expect_refusal(fit + "-x b --instruments z", 2, "not an input");
}

TEST_F(Panels, ACombinationIsTheColumnThatOneWouldPaste) {
  write_rows(
      "g,k,pair,x,y", 400,
      R"(g = (i % 5 ? "north" : i % 2 ? "South" : "south"), k = "a:" i % 6, tolower(g) k, u, e + u + i % 6 * (i % 5 > 0))");
  const Ran by_hand =
      ok("basisfit fit d.csv -x x --absorb pair --cluster pair --se cr1 --save-model hand.json");
  const Ran ran = ok(
      "basisfit fit d.csv --ignore pair --absorb g:k --cluster g:k --se cr1 --save-model m.json");
  for (const std::string column : {"weight", "std_error"})
    EXPECT_THAT(ran.numbers(column), near(by_hand.numbers(column), 1e-10));
  const auto predictions = [&](const std::string& model) {
    return ok("grep -v '^[Ss]outh' d.csv | basisfit predict --keep none " + model)
        .numbers("prediction");
  };
  EXPECT_THAT(predictions("m.json"), near(predictions("hand.json"), 1e-10));
}

// Each firm shares one worker with the next, which is the hardest case for an iteration.
TEST_F(Panels, AChainOfFirmsIsSolvedExactly) {
  write_rows("worker,firm,x,y", 4000,
             "int(i / 4), f = int(i / 8) + (i % 8 == 7), x = u + f / 50, 3 * x + 30 * sin(f) + "
             "int(i / 4) / 10");
  EXPECT_NEAR(ok("basisfit fit d.csv --absorb worker,firm --skip-footer 0").numbers("weight")[0], 3,
              1e-10);
}

TEST_F(Panels, NothingGivesAWeakInstrumentAnOrdinaryInterval) {
  write_instrumented(0.05);
  ok("basisfit fit d.csv -x x,b --endogenous x --instruments z --save-model m.json");
  expect_refusal("basisfit predict m.json --grid 3 --interval confidence", 2, "weak");
  EXPECT_EQ(ok("basisfit show m.json --print effects").cells("lower").front(), "");
  for (const std::string term : {"x", "b"})
    EXPECT_EQ(ok("basisfit show m.json --estimate 2*" + term).cells("std_error").front(), "");
  EXPECT_THAT(ok("basisfit show m.json m.json").cells("m_std_error"), testing::Each(""));
  EXPECT_THAT(ok("basisfit show m.json --print parts").cells("p_value"), testing::Each(""));
}

}  // namespace
}  // namespace basisfit
