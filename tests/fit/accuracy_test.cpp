#include <boost/multiprecision/cpp_bin_float.hpp>

#include "cases.h"
#include "model/model_file.h"
#include "model/one_model.h"
#include "model/predict_at.h"

namespace basisfit {
namespace {

using testing::HasSubstr;
using Big = boost::multiprecision::cpp_bin_float_100;

struct Truth {
  std::vector<double> weights, std_errors;
  Wide rss;
};

/// Gauss–Jordan on the normal equations of the powers of each input, in 100 digits.
Truth solved_in_100_digits(const Case& c, std::size_t degree, double lambda = 0) {
  const std::size_t p = 1 + c.x.n_cols * degree;
  std::vector<std::vector<Big>> m(p + 1, std::vector<Big>(2 * p + 1));
  for (arma::uword i = 0; i < c.y.n_elem; ++i) {
    std::vector<Big> z{1};
    for (std::size_t j = 1; j < p; ++j) {
      z.push_back(Big(c.x(i, (j - 1) % c.x.n_cols)) * z[j <= c.x.n_cols ? 0 : j - c.x.n_cols]);
    }
    z.emplace_back(c.y(i));
    for (std::size_t j = 0; j <= p; ++j) {
      for (std::size_t k = 0; k <= p; ++k) m[j][k] += z[j] * z[k] * (c.v.is_empty() ? 1 : c.v(i));
    }
  }
  for (std::size_t j = 0; j < p; ++j) m[j][p + 1 + j] = 1;
  for (std::size_t j = 1; j < p; ++j) m[j][j] += lambda;
  for (std::size_t j = 0; j < p; ++j) {
    const Big pivot = m[j][j];
    for (Big& cell : m[j]) cell /= pivot;
    for (std::size_t i = 0; i <= p; ++i) {
      const Big factor = i == j ? Big(0) : m[i][j];
      for (std::size_t k = 0; k <= 2 * p; ++k) m[i][k] -= factor * m[j][k];
    }
  }
  Truth truth{{}, {}, static_cast<Wide>(m[p][p])};
  for (std::size_t j = 0; j < p; ++j) {
    truth.weights.push_back(static_cast<double>(m[j][p]));
    const Big variance = m[p][p] / (c.y.n_elem - p) * m[j][p + 1 + j];
    truth.std_errors.push_back(static_cast<double>(std::sqrt(static_cast<Wide>(variance))));
  }
  return truth;
}

void expect_truth(const Fit& fit, const Truth& truth, double tolerance) {
  for (std::size_t j = 0; j < truth.weights.size(); ++j) {
    expect_close(fit.model.weights[j], truth.weights[j], 1e-14);
    expect_close(fit.std_errors[j], truth.std_errors[j], tolerance);
  }
  expect_close(fit.statistics.rss, truth.rss, 1e-14);
}

TEST(Accuracy, LeastSquaresIsRightAtAnyScaleOffsetAndCondition) {
  std::mt19937_64 random(1);
  const auto power_of_ten = [&](int low, int high) {
    return std::pow(10.0, std::uniform_int_distribution(low, high)(random));
  };
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Case c = random_case(10 + seed, 2 + seed % 4, seed, seed % 3 == 0);
    const double condition = power_of_ten(0, 6);
    c.x.col(1) = c.x.col(0) + c.x.col(1) / condition;
    c.x.each_col([&](arma::vec& x) { x = (x + power_of_ten(0, 3)) * power_of_ten(-100, 100); });
    c.y = (c.y + power_of_ten(0, 8)) * power_of_ten(-100, 100);
    expect_truth(c.fit(), solved_in_100_digits(c, 1), 1e-14 * condition + 1e-13);
  }
}

TEST(Accuracy, ValuesNearTheEndsOfTheRangeNeitherOverflowNorVanish) {
  for (const double scale : {1e200, 1e-200}) {
    Case c = random_case(20, 3, 1).penalty("lasso", {2});
    c.objective().standardize = true;
    const std::vector<double> lasso = c.fit().model.weights;
    c.x *= scale;
    c.y *= scale;
    expect_close(c.penalty("lasso", {2 * scale}).fit().model.weights[1], lasso[1], 1e-12);
    expect_truth(c.penalty("ols", {}).fit(), solved_in_100_digits(c, 1), 1e-13);
  }
}

TEST(Accuracy, RawPowersAreRight) {
  for (const double origin : {0.0, 10.0, 2000.0}) {
    Case c = random_case(40, 1, 3).basis("poly", {{"degree", {7}}});
    c.x += origin;
    expect_truth(c.fit(), solved_in_100_digits(c, 7), 1e-11);
  }
}

TEST(Accuracy, RidgeIsRightOnRawPowers) {
  Case c = random_case(40, 1, 3).basis("poly", {{"degree", {8}}}).penalty("ridge", {10});
  c.x = arma::linspace(2, 60, 40);
  const std::vector<double> expected = solved_in_100_digits(c, 8, 10).weights;
  const std::vector<double> weights = c.fit().model.weights;
  for (std::size_t j = 0; j < weights.size(); ++j) expect_close(weights[j], expected[j], 1e-7);
}

TEST(Accuracy, APolynomialPredictsTheSameInAnyUnitAndOrigin) {
  Case c = random_case(33, 1, 4).basis("poly", {{"degree", {10}}});
  c.x = arma::regspace(0, 32) / 32;
  const Fit plain = c.fit();
  for (const auto& [origin, unit] : {std::pair{1990.0, 32.0}, {1.7e9, 86400.0 * 32}}) {
    const Heard heard;
    Case moved = c;
    moved.x = origin + unit * c.x;
    const Fit fit = moved.fit();
    for (arma::uword i = 0; i < c.y.n_elem; ++i) {
      EXPECT_NEAR(predict_at(Predictor(fit.model, {}), &moved.x(i)).value,
                  predict_at(Predictor(plain.model, {}), &c.x(i)).value, 1e-11);
    }
    EXPECT_THAT(heard.warnings, HasSubstr("--zscore-inputs"));
    const Heard again;
    std::ignore = moved.penalty("ridge", {1}).fit();
    EXPECT_THAT(again.warnings, HasSubstr("--zscore-inputs"));
  }
}

TEST(Accuracy, AnExactFitHasExactWeights) {
  Case c{arma::regspace(1, 9), arma::square(arma::regspace(1, 9))};
  const Fit fit = c.basis("poly", {{"degree", {3}}}).fit();
  EXPECT_THAT(fit.model.weights, testing::ElementsAre(0, 0, 1, 0));
  EXPECT_EQ(fit.statistics.rss, 0);
}

TEST(Accuracy, TheOrderOfRowsAndColumnsDoesNotMatter) {
  for (const std::string_view kind : {"ols", "ridge", "lasso"}) {
    const Case c = random_case(30, 6, 7, true).penalty(kind, {3});
    Case turned = c.rows(arma::regspace<arma::uvec>(29, 0));
    turned.x = arma::fliplr(turned.x);
    const std::vector<double> expected = c.fit().model.weights;
    const std::vector<double> weights = turned.fit().model.weights;
    for (std::size_t j = 0; j < 7; ++j) EXPECT_NEAR(weights[(7 - j) % 7], expected[j], 1e-12);
  }
}

/// The inputs and the target are integers, and the noise is orthogonal to the inputs.
Case exact_large_case(arma::uword rows, double gap, double noise) {
  Case c{arma::mat(rows, 2), arma::vec(rows)};
  for (arma::uword i = 0; i < rows; ++i) {
    const auto a = static_cast<double>(i / 2 * 7919 % 1009);
    const auto b = static_cast<double>(i / 2 % 7);
    c.x.at(i, 0) = a * gap;
    c.x.at(i, 1) = a * gap + b;
    c.y[i] = 5 + 3 * c.x.at(i, 0) - 2 * c.x.at(i, 1) + (i % 2 == 0 ? noise : -noise);
  }
  return c;
}

void expect_exact_large_fit(const Case& c, double noise, Factorization factorization) {
  const FitResults results = c.run(true, false);
  const Fit& fit = *results.fit;
  EXPECT_EQ(results.factorizations.at(0), factorization);
  const std::vector<double> expected{5, 3, -2};
  for (std::size_t j = 0; j < 3; ++j) expect_close(fit.model.weights[j], expected[j], 1e-9);
  expect_close(fit.statistics.mse, noise * noise, 1e-9);
}

TEST(Accuracy, CrossProductsServeWellConditionedRows) {
  expect_exact_large_fit(exact_large_case(150'000, 1, 100), 100, Factorization::cholesky);
}

TEST(Accuracy, AMillionBadlyConditionedRowsAreRight) {
  expect_exact_large_fit(exact_large_case(1'000'000, 1e5, 1e7), 1e7, Factorization::qr);
}

TEST(Accuracy, TheRssOfANearlyPerfectFitDoesNotCancel) {
  expect_exact_large_fit(exact_large_case(100'000, 1, 0x1p-30), 0x1p-30, Factorization::qr);
}

TEST(Accuracy, OneBadlyConditionedTrainingSetIsEnoughForQr) {
  // The inputs are nearly equal but in fold 0, so all rows together are well conditioned.
  Case c = random_case(30'000, 2, 1);
  c.fold = arma::floor(arma::linspace(0, 2.999, c.y.n_elem));
  const arma::uvec others = arma::find(c.fold > 0);
  c.x(others, arma::uvec{1}) = c.x(others, arma::uvec{0}) + 1e-6 * c.x(others, arma::uvec{1});
  EXPECT_EQ(c.run(true, false).factorizations.at(0), Factorization::cholesky);

  Wide squares = 0;
  for (const int fold : {0, 1, 2}) {
    const Case held = c.rows(arma::find(c.fold == fold));
    const arma::vec weights(solved_in_100_digits(c.rows(arma::find(c.fold != fold)), 1).weights);
    squares += arma::accu(arma::square(held.y - with_ones(held.x) * weights));
  }
  const FitResults results = c.select(Criterion::cv).run(true, false);
  EXPECT_EQ(results.factorizations.at(0), Factorization::qr);
  expect_close(*results.fit->statistics.cv_mse, squares / c.y.n_elem, 1e-7);
}

TEST(Accuracy, OnlyTheBasesThatNeedItAreSummarizedAgain) {
  Case c = random_case(30'000, 1, 1).select(Criterion::bic);
  c.request.sweep = {"degree", {1, 14}};
  c.data.bases = {{{{"poly", {}, {{"degree", {1}}}}}}, {{{"poly", {}, {{"degree", {14}}}}}}};
  EXPECT_THAT(c.run(true, false).factorizations,
              testing::ElementsAre(Factorization::cholesky, Factorization::qr));
}

TEST(Dependent, ARowThatBreaksTheDependenceIsMarked) {
  Case c = random_case(12, 4, 1);
  c.x.col(2) = 1e6 + c.x.col(0) - 2 * c.x.col(1);
  c.x.col(3).fill(4);
  const Model model = decode_model(encode_model(c.fit().model), "m.json");
  const auto broken_term = [&](const std::vector<double>& x) {
    const Dependence* broken = predict_at(Predictor(model, {}), x.data()).broken;
    return broken == nullptr ? 0 : broken->term;
  };
  EXPECT_EQ(broken_term({500, 100, 1e6 + 300, 4}), 0);
  EXPECT_EQ(broken_term({1, 1, 1e6 - 0.99, 4}), 3);
  EXPECT_EQ(broken_term({1, 1, 1e6 - 1, 4.001}), 4);

  c.x(0, 3) = 5;
  c.data.rules.test_where = Condition{"x4", ">", "4"};
  const Heard heard;
  std::ignore = c.fit();
  EXPECT_THAT(heard.warnings, HasSubstr("the test set has rows in which \"x4\""));
}

TEST(Dependent, TermsAreNamedWithTheirCause) {
  Case c = random_case(12, 6, 1);
  c.x.col(2).fill(4);
  c.x.col(3) = 1.8 * c.x.col(0) + 32;
  c.x.col(4) = c.x.col(0) - c.x.col(1);
  const Heard heard;
  const Fit fit = c.fit();
  EXPECT_THAT(heard.warnings, HasSubstr(R"(3 terms get weight 0: "x3", "x4", "x5")"));
  EXPECT_THAT(heard.details, HasSubstr("\"x3\" gets weight 0: it is constant"));
  EXPECT_THAT(heard.details, HasSubstr("\"x4\" gets weight 0: it is a copy of \"x1\""));
  EXPECT_THAT(heard.details, HasSubstr("\"x5\" gets weight 0: to within rounding, it is a comb"));
  EXPECT_EQ(fit.statistics.df, 4);
  EXPECT_TRUE(std::isnan(fit.std_errors[4]));
  c.x.shed_cols(2, 4);
  expect_close(fit.model.weights[6], solved_in_100_digits(c, 1).weights[3], 1e-14);
  expect_close(fit.std_errors[6], solved_in_100_digits(c, 1).std_errors[3], 1e-13);
}

TEST(Dependent, TooFewValuesOrRowsAreSaidSo) {
  const Heard heard;
  Case c = random_case(12, 1, 1).basis("poly", {{"degree", {3}}});
  c.x = arma::repmat(arma::vec{1, 2, 5}, 4, 1);
  EXPECT_EQ(c.fit().model.weights[3], 0);
  EXPECT_THAT(heard.warnings, HasSubstr("too few distinct values"));
  const Fit wide = random_case(4, 9, 1).fit();
  EXPECT_THAT(heard.warnings, HasSubstr("ridge"));
  EXPECT_EQ(wide.statistics.rss, 0);
  EXPECT_FALSE(wide.model.uncertainty);
}

TEST(Dependent, ATermInsideAKeptPowerStillGetsZero) {
  Case c = random_case(12, 1, 1);
  c.x += 10;
  c.data.formula = parse_formula("x1 + poly(x1)");
  const std::vector<double> expected = solved_in_100_digits(c, 2).weights;
  const std::vector<double> weights = c.fit().model.weights;
  EXPECT_EQ(weights[2], 0);
  expect_close(weights[0], expected[0], 1e-13);
  expect_close(weights[1], expected[1], 1e-13);
}

}  // namespace
}  // namespace basisfit
