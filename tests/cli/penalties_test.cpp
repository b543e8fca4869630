#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>
#include "shell.h"

namespace basisfit {
namespace {

/// The terms of some flags on a file, from which the optimality conditions are worked out afresh.
class PenaltiesByShell : public Cli {
 protected:
  /// 2·Σ r·φⱼ for each term, which the penalty's slope must balance.
  std::vector<double> pulls(const std::string& data, const std::vector<double>& weights) {
    const Ran design = ok("basisfit design " + data);
    std::vector<std::vector<double>> columns;
    for (const std::string& name : split_list(design.header()))
      columns.push_back(design.numbers(name));
    std::vector<double> residuals = columns.back(), found;
    columns.pop_back();
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      residuals[i] -= weights[0];
      for (std::size_t j = 0; j < columns.size(); ++j)
        residuals[i] -= weights[j + 1] * columns[j][i];
    }
    found.reserve(columns.size());
    for (const std::vector<double>& column : columns)
      found.push_back(2 * std::inner_product(column.begin(), column.end(), residuals.begin(), 0.0));
    return found;
  }

  /// 12 rows of 30 inputs.
  void write_wide() {
    ok(R"(awk 'BEGIN { for (i = 0; i < 12; i++) { for (j = 1; j <= 30; j++) printf "%.3f,", sin(i * j + j * j * i * i);
      print 3 * sin(2 * i + 4 * i * i) + cos(i) } }' > wide.csv)");
  }
};

// glmnet 5: glmnet(x, y, lambda = 2, penalty.factor = c(1, 0.5, 3, 1), upper.limits = c(Inf, Inf,
// Inf, 1)).
TEST_F(PenaltiesByShell, FactorsAndBoundsAreGlmnets) {
  EXPECT_THAT(
      ok("basisfit fit data/diabetes.csv -x age..bp --solver lasso --convention glmnet --lambda 2 "
         "--penalty-factor sex=0.5,bmi=3 --bounds bp=:1")
          .numbers("weight"),
      near({-153.075718947, 0.180306849706, -5.60096664041, 7.96329030736, 1}, 1e-8));
}

TEST_F(PenaltiesByShell, BoundedWeightsAreOptimal) {
  write_wide();
  for (const double l1 : {0.001, 0.5, 1.0}) {
    for (const double lambda : {0.01, 2.0}) {
      const std::vector<double> weights =
          ok(fmt::format("basisfit fit wide.csv --solver elastic-net --l1-ratio {} --lambda {} "
                         "--bounds 'col*=-0.1:0.3,col1=0.05:' "
                         "--penalty-factor col3=4",
                         l1, lambda))
              .numbers("weight");
      const std::vector<double> pull = pulls("wide.csv", weights);
      for (std::size_t j = 0; j < pull.size(); ++j) {
        const double w = weights[j + 1], low = j == 0 ? 0.05 : -0.1, high = j == 0 ? HUGE_VAL : 0.3;
        const double share = lambda * (j == 2 ? 4 : 1), rest = pull[j] - share * 2 * (1 - l1) * w;
        EXPECT_TRUE(w >= low && w <= high);
        EXPECT_TRUE(w == high || rest <= share * (w >= 0 ? l1 : -l1) + 1e-8) << j;
        EXPECT_TRUE(w == low || rest >= share * (w > 0 ? l1 : -l1) - 1e-8) << j;
      }
    }
  }
}

TEST_F(PenaltiesByShell, TheGroupLassoKeepsWholePartsAndIsOptimal) {
  write_wide();
  constexpr std::size_t kSize = 4;
  for (const auto& [data, lambda] :
       {std::pair("data/diabetes.csv --ignore sex", 1500.0), {"wide.csv", 1.0}}) {
    const std::string terms = fmt::format("{} --basis spline --count {}", data, kSize);
    const std::vector<double> weights =
        ok(fmt::format("basisfit fit {} --solver group-lasso --lambda {}", terms, lambda))
            .numbers("weight");
    const std::vector<double> pull = pulls(terms, weights);
    std::set<bool> kinds;
    for (std::size_t first = 0; first < pull.size(); first += kSize) {
      const auto norm = [](const double* x) {
        return std::sqrt(std::inner_product(x, x + kSize, x, 0.0));
      };
      const double size = norm(&weights[first + 1]), slope = lambda * std::sqrt(kSize);
      kinds.insert(size > 0);
      EXPECT_LE(norm(&pull[first]), slope * (1 + 1e-8));
      for (std::size_t j = first; size > 0 && j < first + kSize; ++j)
        EXPECT_NEAR(pull[j] / slope, weights[j + 1] / size, 1e-8);
    }
    EXPECT_EQ(kinds.size(), 2U) << data;
  }
}

TEST_F(PenaltiesByShell, RelaxedWeightsAreLeastSquaresOnTheKeptTerms) {
  const std::string lasso =
      "basisfit fit data/diabetes.csv --solver lasso --standardize --lambda 8000 --nonzero";
  std::vector<std::string> kept = ok(lasso).cells("term");
  kept.erase(kept.begin());
  EXPECT_THAT(kept.size(), testing::AllOf(testing::Gt(1U), testing::Lt(10U)));
  EXPECT_THAT(ok(lasso + " --relax").numbers("weight"),
              near(ok(fmt::format("basisfit fit data/diabetes.csv -x {}", fmt::join(kept, ",")))
                       .numbers("weight"),
                   1e-9));
}

TEST_F(PenaltiesByShell, EveryPenaltyHasAPathThatASummaryRepeats) {
  ok("awk '{ print $0 \",\" (NR == 1 ? \"f\" : NR % 4) }' data/houses.csv > d.csv");
  const std::string rows =
      "d.csv -y price --ignore rooms --basis spline --count 3 --row-weights rooms --fold-column f";
  ok("basisfit summarize -o d.sum " + rows);
  for (const std::string penalty :
       {"group-lasso", "group-lasso --standardize --relax", "lasso --relax --penalty-factor age=3",
        "ridge --bounds area=0:50"}) {
    const std::string path = "basisfit path --strict --cv 4 --solver " + penalty + " ";
    EXPECT_THAT(ok(path + "d.sum").numbers("cv_mse"), near(ok(path + rows).numbers("cv_mse"), 1e-6))
        << penalty;
  }
}

// MASS: summary(rlm(price ~ area + age, acc = 1e-13)).
TEST_F(Cli, HubersFitIsThatOfRlm) {
  const Ran ran =
      ok("basisfit fit data/houses.csv -y price -x area,age --loss huber --save-predictions p.csv");
  EXPECT_THAT(ran.numbers("weight"), near({89.5463046319, 2.54857709106, -0.359359910959}, 1e-7));
  EXPECT_THAT(ran.numbers("std_error"),
              near({11.7260305867, 0.103840236268, 0.123756730457}, 1e-7));
  const auto turned_down = std::ranges::count_if(ok("cat p.csv").numbers("robust_weight"),
                                                 [](double v) { return v < 1; });
  EXPECT_THAT(ran.err, testing::HasSubstr(fmt::format("turned down {} of 300 rows", turned_down)));
}

TEST_F(Cli, HubersWeightsFollowFromTheMedianOfManyRows) {
  if (BASISFIT_SANITIZED) GTEST_SKIP() << "the many passes take too long";
  write_large("d.csv");
  const Ran ran = ok("basisfit fit d.csv -x a --loss huber --print predictions --keep none");
  std::vector<double> sizes = ran.numbers("residual");
  for (double& size : sizes) size = std::abs(size);
  std::ranges::sort(sizes);
  const double median = (sizes[sizes.size() / 2 - 1] + sizes[sizes.size() / 2]) / 2;
  EXPECT_NEAR(std::ranges::min(ran.numbers("robust_weight")),
              1.345 * median / 0.6745 / sizes.back(), 1e-8);
}

TEST_F(Cli, HubersErrorsDoNotDependOnHowTheDegreeWasReached) {
  // Outliers hide the curve from least squares, so the first choice is a line.
  ok(R"(awk 'BEGIN { print "x,y"; for (i = 0; i < 60; i++) { x = i / 30 - 1;
        print x "," x + 3 * x * x + 0.05 * sin(i * i) + (i % 10 == 4 ? (i % 20 == 4 ? 30 : -30) : 0) } }' > d.csv)");
  const std::string fit = "basisfit fit d.csv --basis poly ";
  ASSERT_EQ(ok(fit + "--degree 1,2 --select bic").numbers("weight").size(), 2);
  EXPECT_THAT(ok(fit + "--degree 1,2 --select bic --loss huber").numbers("std_error"),
              near(ok(fit + "--degree 2 --loss huber").numbers("std_error"), 1e-8));
}

TEST_F(Cli, TheStandardizedGroupLassoRefusesAPartThatHoldsTheIntercept) {
  const std::string fit =
      "basisfit fit data/houses.csv -y price --solver group-lasso --standardize --no-intercept "
      "--lambda 1 ";
  expect_refusal(fit + "-x district,area", 2, "add up to a constant");
  EXPECT_LT(ok(fit + "-x area,age --basis spline --print stats").value("optimality"), 1e-9);
}

}  // namespace
}  // namespace basisfit
