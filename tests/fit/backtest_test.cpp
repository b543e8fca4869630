#include "select/backtest.h"
#include "cases.h"
#include "fit/data/views.h"
#include "select/cross_validation.h"

namespace basisfit {
namespace {

Case series(arma::uword rows) {
  Case c = random_case(rows, 2, 1);
  c.x.col(0) = arma::regspace(1.0, 1.0 * rows);
  c.data.rules.time_column = "x1";
  c.request.search.cross_validate = true;
  c.request.folds = 4;
  c.request.inference.horizon = 10;
  return c;
}

TEST(Backtest, IsAFitOnThePastOfEachFold) {
  for (const char* solver : {"ols", "ridge", "lasso"}) {
    Case c = series(100).basis("spline", {{"count", {5}}}).penalty(solver, {0.01});
    c.objective().convention = Convention::mean;
    Wide squares = 0;
    for (const arma::uword end : {70, 80, 90, 100}) {
      Case step = c.rows(arma::regspace<arma::uvec>(0, end - 1));
      step.request.search.cross_validate = false;
      step.request.folds.reset();
      step.data.rules.test_where = Condition{"x1", ">", std::to_string(end - 10)};
      squares += *step.fit().statistics.test_mse;
    }
    expect_close(*c.fit().statistics.cv_mse, squares / 4, 1e-9);
  }
}

/// The weights and the anchor of the fit on the rows up to time 60.
std::vector<double> earliest_fit(const std::string& table) {
  Scratch scratch;
  DataRequest request;
  request.rules.time_column = "t";
  request.rules.missing = Missing::impute;
  request.formula = parse_formula("spline(t) + poly(log(x + 9))*g");
  request.bases.front().zscore = true;
  const PreparedData data({std::make_shared<Source>(scratch.write("d.csv", table))}, request);
  FitRequest lasso;
  lasso.objective.penalty = make_penalty("lasso");
  lasso.objective.standardize = true;
  RowRules rules = request.rules;
  rules.window = {60, 70};
  const FitResults results = fit(split_of(data.view(), rules), lasso.bare({0.6}, true));
  std::vector<double> numbers = results.bare.model->working_weights;
  numbers.insert(numbers.end(), results.bare.model->anchor.begin(),
                 results.bare.model->anchor.end());
  return numbers;
}

TEST(Backtest, KeepsItsBytesWhenTheFutureChanges) {
  const auto table = [](double later) {
    std::string text = "t,x,g,y\n";
    for (int t = 1; t <= 80; ++t) {
      const double change = t > 60 ? later : 0;
      text +=
          fmt::format("{},{},g{},{}\n", t, t % 9 == 0 ? "" : fmt::to_string(std::sin(t) + change),
                      t % 3 + change, std::cos(t * t) + change);
    }
    return text;
  };
  EXPECT_EQ(earliest_fit(table(0)), earliest_fit(table(50)));
}

TEST(Timeline, StepsByWholeMonthsWhereTheDatesDo) {
  // 30 November, 31 December 2023 and 31 January 2024 are followed by 29 February and 31 March.
  const std::vector<double> ends{19691, 19722, 19753};
  EXPECT_EQ((Timeline{"d", 19753, spacing_of(ends, true)}.after(19753, 2)),
            (std::vector<double>{19782, 19813}));
  // 30 December 2022, 30 January and 28 February 2023 are followed by 30 March.
  const std::vector<double> clipped{19356, 19387, 19416};
  EXPECT_EQ((Timeline{"d", 19416, spacing_of(clipped, true)}.after(19416, 1)),
            std::vector<double>{19446});
  const std::vector<double> with_gap{0, 7, 14, 28, 35};
  EXPECT_EQ((Timeline{"d", 35, spacing_of(with_gap, true)}.after(35, 2)),
            (std::vector<double>{42, 49}));
}

}  // namespace

}  // namespace basisfit
