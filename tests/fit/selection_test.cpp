#include "cases.h"
#include "estimate/accuracy.h"
#include "estimate/estimator.h"
#include "fit/data/summarized_data.h"
#include "select/cross_validation.h"
#include "select/grid.h"

namespace basisfit {
namespace {

using testing::HasSubstr;

double squared_error(const Case& rows, const std::vector<double>& weights) {
  return arma::dot(rows.weights(), arma::square(rows.y - with_ones(rows.x) * arma::vec(weights)));
}

void expect_separate_fits(Case c, const std::vector<double>& lambdas) {
  constexpr int kFolds = 5;
  c.fold = arma::floor(kFolds * arma::square(arma::linspace(0, 0.99, c.y.n_elem)));
  const std::vector<PathPoint> path = c.select(Criterion::cv).path();
  const double n = arma::sum(c.weights());
  for (std::size_t i = 0; i < lambdas.size(); ++i) {
    arma::vec sizes(kFolds);
    arma::vec errors(kFolds);
    for (int k = 0; k < kFolds; ++k) {
      const Case held = c.rows(arma::find(c.fold == k));
      Case rest = c.rows(arma::find(c.fold != k));
      sizes(k) = arma::sum(held.weights());
      const bool sums = c.objective().convention == Convention::sum;
      rest.request.search = {{lambdas[i] * (sums ? 1 - sizes(k) / n : 1)}, false, false, {}};
      errors(k) = squared_error(held, rest.fit().model.weights) / sizes(k);
    }
    const double mse = arma::dot(sizes, errors) / n;
    expect_close(*path[i].statistics.cv_mse, mse, 1e-9);
    expect_close(*path[i].statistics.cv_se,
                 std::sqrt(arma::dot(sizes, arma::square(errors - mse)) / n / (kFolds - 1)), 1e-8);
  }
}

TEST(CrossValidation, EqualsSeparateFits) {
  const std::vector<double> lambdas{0.1, 0, 4};
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Case c = random_case(30, seed % 5 == 0 ? 45 : 4, seed, seed % 2 == 0);
    c.penalty(std::array{"ridge", "lasso", "elastic-net"}[seed % 3], lambdas);
    c.objective().standardize = seed % 4 < 2;
    c.objective().intercept = static_cast<Intercept>(seed / 8);
    c.objective().convention = seed % 7 < 2 ? Convention::glmnet : Convention::sum;
    expect_separate_fits(c, lambdas);
  }
}

/// The rows of a case as summaries, with what they need to stay alive.
struct Summarized {
  explicit Summarized(const Case& c)
      : data({std::make_shared<Source>(scratch.write("d.csv", c.csv()))}, c.data),
        rows(summarize_data(data.view(), true)),
        spec(rows.schema, rows.candidates[0].basis, c.request.objective) {}

  Scratch scratch;
  PreparedData data;
  SummarizedData rows;
  Specification spec;
  const Summaries& folds = rows.candidates[0].folds;
};

TEST(CrossValidation, ReportsTheWorstOptimalityOfTheFolds) {
  Case c = random_case(30, 4, 1).penalty("lasso", {1});
  c.data.rules.folds = 2;
  const Summarized all(c);
  double worst = 0;
  for (const auto& [key, fold] : all.folds) {
    Estimator(all.spec, factorize(fold).value())
        .solve({0.5}, Outputs::predictor, {}, [&](std::size_t, const Estimate& estimate) {
          worst = std::max(worst, estimate.optimality);
        });
  }
  ASSERT_GT(worst, 0);  // Rounding leaves a trace.
  const auto scores = CrossValidation(all.spec, all.folds).score({1});
  EXPECT_FLOAT_EQ(scores->pooled()[0].optimality, worst);
}

// Some signal hides in a small difference of two terms. The error rises as others try to fit it,
// and may fall lower again once that difference is cheap enough.
TEST(CrossValidation, StoppingPastTheTurnKeepsTheLeastError) {
  const std::vector<double> lambdas = log_spaced(500, 0.005, 60);
  int stops = 0;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed + 100);
    Case c = random_case(200, 70, seed).penalty("lasso", {1});
    c.data.rules.folds = 5;
    c.objective().standardize = true;
    const arma::vec hidden = normal_draws(c.y.n_elem, 1, random);
    c.x.col(1) = c.x.col(0) + arma::stddev(c.x.col(0)) * hidden / (seed % 5 < 2 ? 20 : 70);
    c.y = c.x.col(5) / arma::stddev(c.x.col(5)) +
          0.3 * std::array{0.0, 0.0, 0.3, 0.6, 1.0, 8.0}[seed % 6] * hidden +
          0.3 * normal_draws(c.y.n_elem, 1, random);
    const Summarized all(c);
    CrossValidation folds(all.spec, all.folds);
    const std::vector<HeldOutScore> whole = folds.score(lambdas)->pooled();
    folds.stop_past_turn();
    const std::vector<HeldOutScore> first = folds.score(lambdas)->pooled();
    const auto least = [](const auto& scores) {
      return std::ranges::min(scores, {}, &HeldOutScore::mse).mse;
    };
    expect_close(least(first), least(whole), 1e-10);
    stops += first.size() < whole.size() ? 1 : 0;
  }
  EXPECT_GE(stops, 5);
}

TEST(CrossValidation, TheShortcutEqualsAFitOfEachSplit) {
  for (const char* penalty : {"ols", "ridge", "lasso"}) {
    Case c = random_case(60, 3, 2, true).basis("poly", {{"degree", {2}}}).penalty(penalty, {3});
    c.data.rules.folds = 4;
    c.data.rules.weight_column = "v";
    c.request.search.cross_validate = c.request.wants_fit = true;
    c.request.inference.interval = Interval{Interval::Of::conformal};
    const Summarized all(c);
    View plain = all.data.view();
    plain.offered = plain.rows;  // Each split now learns a basis, which spans the same curves.
    const Fit quick = *fit(all.data.view(), c.request).fit, slow = *fit(plain, c.request).fit;
    expect_close(*quick.statistics.cv_mse, *slow.statistics.cv_mse, 1e-10);
    expect_close(*quick.statistics.cv_se, *slow.statistics.cv_se, 1e-9);
    ASSERT_EQ(quick.model.conformal->errors[0].size(), 60U);
    EXPECT_THAT(quick.model.conformal->errors[0],
                testing::Pointwise(testing::DoubleNear(1e-9), slow.model.conformal->errors[0]));
  }
}

// At the maximum of the likelihood, the scores are orthogonal to every term.
TEST(Loop, ServesAFamilyThatItHasNeverSeen) {
  // The geometric distribution, whose variance is μ·(1 + μ).
  const Family family{.link = Link::log,
                      .least = 0,
                      .most = HUGE_VAL,
                      .is_closed = true,
                      .range = "",
                      .variance = nullptr,
                      .of_row = nullptr,
                      .of_fit = nullptr,
                      .is_canonical = false};
  const Loss geometric{"geometric",
                       [](const FittedRow& row) {
                         return 2 * ((row.target + 1) * std::log1p(std::exp(row.prediction)) -
                                     row.target * row.prediction);
                       },
                       [](const FittedRow& row) {
                         const double mean = std::exp(row.prediction);
                         return newton_row(row.prediction, (row.target - mean) / (1 + mean),
                                           mean / (1 + mean));
                       },
                       &family};
  Case c = random_case(200, 2, 3, true);
  c.y = arma::floor(arma::abs(c.y));
  c.request.loss = c.data.columns.loss = &geometric;
  const arma::vec mean = arma::exp(with_ones(c.x) * arma::vec(c.fit().model.weights));
  EXPECT_LT(arma::norm(with_ones(c.x).t() * (c.v % (c.y - mean) / (1 + mean))), 1e-9);
}

TEST(Optimality, AboveTheToleranceGetsAWarningThatNamesLambda) {
  const Case c = random_case(10, 1, 1);
  Accuracy accuracy;
  accuracy.add(7, 1e-9, 0);
  accuracy.add(5, 2e-9, 0);
  accuracy.add(3, NAN, 0);
  const Heard heard;
  accuracy.review(Summarized(c).spec, "the fit");
  EXPECT_THAT(heard.warnings, HasSubstr("at λ = 5, 3, in the fit\n"));
}

TEST(Selection, NamesTheBasisThatAWarningIsAbout) {
  Case c = random_case(30, 1, 1).select(Criterion::bic);
  c.x = arma::repmat(arma::vec{1, 2, 5}, 10, 1);
  c.request.sweep = {"degree", {2, 3}};
  c.data.bases = {{{{"poly", {}, {{"degree", {2}}}}}}, {{{"poly", {}, {{"degree", {3}}}}}}};
  const Heard heard;
  std::ignore = c.path();
  EXPECT_THAT(heard.warnings, testing::StartsWith("--degree 3: term \"x1^3\" gets weight 0"));
}

TEST(Parts, ReachTheSolverWithoutTheirFreeTerms) {
  Case c = random_case(30, 4, 1).penalty("group-lasso", {1});
  c.data.formula = parse_formula("x1 + x2 + spline(x3, count=5) + poly(x4)");
  c.objective().unpenalized = {"x1", "x3:spline2"};
  const Summarized all(c);
  Estimator estimator(all.spec, factorize(all.folds.at(0)).value());
  std::vector<arma::uword> sizes;
  for (const TermBlock& block : estimator.penalized().reduction().problem().blocks)
    sizes.push_back(block.count);
  EXPECT_THAT(sizes, testing::ElementsAre(1, 4, 2));
}

TEST(CrossValidation, NeedsTwoFolds) {
  Case c = random_case(10, 2, 1);
  c.fold.ones(10);
  EXPECT_THAT(error_of([&] { return c.select(Criterion::cv).fit(); }), HasSubstr("two folds"));
}

void expect_rows_left_out(Case c, const std::vector<double>& lambdas) {
  const std::vector<PathPoint> path = c.penalty("ridge", lambdas).select(Criterion::loo).path();
  // The scales are those of all rows.
  if (c.objective().standardizes()) {
    c.x.each_col([&](arma::vec& x) { x /= weighted_sd(x, c.weights()); });
  }
  c.objective().standardize = false;
  c.request.search.criterion.reset();
  arma::vec sums(lambdas.size(), arma::fill::zeros);
  const arma::uvec all = arma::regspace<arma::uvec>(0, c.y.n_elem - 1);
  for (const arma::uword row : all) {
    const std::vector<PathPoint> without = c.rows(arma::find(all != row)).path();
    for (std::size_t k = 0; k < lambdas.size(); ++k) {
      sums(k) += squared_error(c.rows({row}), without[k].weights);
    }
  }
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    expect_close(*path[k].statistics.loo_mse, sums(k) / arma::sum(c.weights()), 1e-8);
  }
}

TEST(LeaveOneOut, EqualsLeavingEachRowOut) {
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    Case c = random_case(9, std::array{3, 8, 15}[seed % 3], seed, seed % 2 == 0);
    c.objective().intercept = static_cast<Intercept>(seed / 6);
    c.objective().standardize = seed % 4 == 0;
    if (seed % 5 == 0) c.objective().unpenalized = {"x1"};
    expect_rows_left_out(c, {5, 1e-13, 0, 0.01});
  }
}

TEST(LeaveOneOut, IsSafeAtLeverageOne) {
  for (const arma::uword inputs : {3, 20}) {
    Case c = random_case(12, inputs, 1);
    c.x.col(2).zeros();
    c.x(4, 2) = 1;
    expect_rows_left_out(c, {0, 1e-15, 1e-8, 1});
    c.objective().unpenalized = {"x3"};
    expect_rows_left_out(c, {1e-8, 1});
  }
}

TEST(LeaveOneOut, FindsItsRowsAcrossChunks) {
  Case c = random_case(40, 3, 2, true);
  c.data.reading.chunk_bytes = 300;
  c.x.tail_cols(2).zeros();
  c.x(3, 1) = c.x(31, 2) = 1;  // Two rows of leverage 1, in different chunks.
  expect_rows_left_out(c, {0, 1e-9, 1});
}

TEST(Selection, TakesTheLeastScoreOrTheLargestLambdaNearIt) {
  for (const Criterion criterion :
       {Criterion::cv, Criterion::cv1se, Criterion::loo, Criterion::aic, Criterion::bic}) {
    Case c = random_case(40, 12, 3).penalty("ridge", log_spaced(0.01, 1000, 30));
    const Heard heard;
    const FitResults outcome = c.select(criterion).run(true, true);
    std::vector<Wide> scores;
    const std::vector<PathPoint>& points = outcome.paths.by_basis[0].points;
    for (const PathPoint& point : points) {
      const Statistics& s = point.statistics;
      scores.push_back(
          s.cv_mse.value_or(s.loo_mse.value_or(criterion == Criterion::aic ? s.aic : s.bic)));
    }
    std::size_t best = std::ranges::min_element(scores) - scores.begin();
    if (criterion == Criterion::cv1se) {
      const Wide limit = scores[best] + *points[best].statistics.cv_se;
      ASSERT_LE(scores[best + 1], limit);
      for (best = scores.size() - 1; scores[best] > limit;) --best;
    }
    EXPECT_EQ(outcome.fit->statistics.lambda, points[best].statistics.lambda);
    expect_close(outcome.fit->model.weights[1], points[best].weights[1], 1e-12);
    EXPECT_THAT(heard.notes, HasSubstr(fmt::format("--lambda {}", points[best].statistics.lambda)));
  }
}

TEST(Selection, ExtendsADefaultGridByFourDecadesAtMost) {
  Case c = random_case(40, 2, 3).penalty("lasso", {}).select(Criterion::cv);
  c.y = c.x.col(0) + c.x.col(1);
  const Heard heard;
  const FitResults outcome = c.run(true, true);
  expect_close(outcome.fit->statistics.lambda,
               1e-8 * outcome.paths.by_basis[0].points[0].statistics.lambda, 1e-12);
  EXPECT_THAT(heard.warnings, HasSubstr("end of the grid"));
  EXPECT_EQ(c.path().size(), 100);
}

TEST(Selection, GivesATieToTheLargestLambda) {
  Case c = random_case(20, 2, 1).penalty("lasso", {1e6, 1e8, 1e7}).select(Criterion::cv);
  EXPECT_EQ(c.fit().statistics.lambda, 1e8);
}

TEST(Selection, AicNeedsMoreRowsThanTerms) {
  Case c = random_case(8, 8, 1).penalty("lasso", {}).select(Criterion::aic);
  EXPECT_THAT(error_of([&] { return c.fit(); }), HasSubstr("more rows than terms"));
}

TEST(Selection, PicksTheDegreeThatMadeTheData) {
  for (const Criterion criterion : {Criterion::cv1se, Criterion::bic}) {
    Case c = random_case(200, 1, 6).select(criterion);
    c.y += arma::pow(c.x, 3);
    c.request.sweep = {"degree", {5, 1, 3, 0, 4}};
    c.data.bases.clear();
    for (const double degree : c.request.sweep.values) {
      c.data.bases.push_back({{{"poly", {}, {{"degree", {degree}}}}}});
    }
    EXPECT_EQ(c.fit().basis, 2);
  }
}

TEST(Selection, ATestSetTakesNoPartInTheFit) {
  Case c = random_case(30, 3, 2, true);
  const Case training = c.rows(arma::find(c.y <= 4));
  const Case test = c.rows(arma::find(c.y > 4));
  c.data.rules.test_where = Condition{"y", ">", "4"};
  expect_close(*c.fit().statistics.test_mse,
               squared_error(test, training.fit().model.weights) / arma::sum(test.v), 1e-12);
}

TEST(Grid, HitsPowersOfTenExactly) {
  EXPECT_THAT(log_spaced(1e-3, 100, 6), testing::ElementsAre(1e-3, 1e-2, 0.1, 1, 10, 100));
}

}  // namespace
}  // namespace basisfit
