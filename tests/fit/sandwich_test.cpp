#include "cases.h"
#include "model/covariance_root.h"
#include "model/explain/contributions.h"
#include "model/explain/part_tests.h"

namespace basisfit {
namespace {

using SandwichKind = SandwichRequest::Kind;

/// (ZᵀZ)⁻¹·Σᵢⱼ k(i, j)·sᵢ·sⱼᵀ·(ZᵀZ)⁻¹ over the scores s, from the rows themselves.
template <class Kernel>
arma::mat textbook_sandwich(const Case& c, const Kernel& kernel) {
  const arma::mat z = with_ones(c.x).eval().each_col() % arma::sqrt(c.weights());
  const arma::vec y = c.y % arma::sqrt(c.weights());
  const arma::mat bread = arma::inv(z.t() * z);
  const arma::mat scores = z.each_col() % (y - z * bread * z.t() * y);
  const arma::vec leverages = arma::sum((z * bread) % z, 1);
  arma::mat k(z.n_rows, z.n_rows);
  for (arma::uword i = 0; i < k.n_elem; ++i)
    k[i] = kernel(i % z.n_rows, i / z.n_rows, leverages[i % z.n_rows]);
  return bread * scores.t() * k * scores * bread;
}

void expect_covariance(Case c, const SandwichRequest& request, const arma::mat& expected) {
  c.request.inference.sandwich = request;
  c.data.reading.chunk_bytes = 1000;
  const Fit fit = c.fit();
  EXPECT_TRUE(arma::approx_equal(printed_covariance(fit.model).covariance(), expected, "both",
                                 1e-12, 1e-9));
  const arma::vec slopes = arma::vec(fit.model.weights).tail(c.x.n_cols);
  const double wald =
      arma::dot(slopes, arma::solve(expected.submat(1, 1, c.x.n_cols, c.x.n_cols), slopes));
  expect_close(*fit.statistics.f_statistic, wald / c.x.n_cols, 1e-8);
}

TEST(Sandwich, WhitesFourAreThoseOfTheTextbook) {
  const Case c = random_case(60, 3, 1, true);
  for (const int variant : {0, 1, 2, 3}) {
    expect_covariance(
        c, {SandwichKind::white, variant}, textbook_sandwich(c, [&](int i, int j, double h) {
          return i != j ? 0
                        : std::array{1.0, 60 / 56.0, 1 / (1 - h), 1 / (1 - h) / (1 - h)}[variant];
        }));
  }
}

TEST(Sandwich, NeweyAndWestsHasBartlettsWeightsAcrossChunks) {
  const Case c = random_case(120, 2, 2, true);
  for (const int lag : {0, 1, 17}) {
    expect_covariance(c, {SandwichKind::newey_west, 0, lag},
                      textbook_sandwich(c, [&](int i, int j, double) {
                        return std::max(0.0, 1 - std::abs(i - j) / (lag + 1.0)) * 120 / 117;
                      }));
  }
}

TEST(Sandwich, TwoWayClustersCountEachRelatedPairOnce) {
  constexpr arma::uword kRows = 1200;
  // Pairs that are fewer than the rows, that mostly come once, and that come in runs.
  for (const auto& [first, second, run] : {std::tuple{25, 31, 1}, {62, 34, 1}, {41, 37, 3}}) {
    Case c = random_case(kRows, 2, 3, true);
    for (arma::uword i = 0; i < kRows; ++i)
      c.x.row(i) = arma::rowvec{1.0 * (i / run % first), 1.0 * (i / run % second)};
    for (const bool two_ways : {false, true}) {
      c.data.rules.cluster_columns = {two_ways ? "x1,x2" : "x1"};
      c.data.columns.inputs = {"x1,x2"};
      const double clusters = two_ways ? std::min(first, second) : first;
      const double scale = clusters / (clusters - 1) * (kRows - 1) / (kRows - 3);
      expect_covariance(c, {SandwichKind::cr1}, textbook_sandwich(c, [&](int i, int j, double) {
                          const bool related =
                              c.x(i, 0) == c.x(j, 0) || (two_ways && c.x(i, 1) == c.x(j, 1));
                          return related ? scale : 0;
                        }));
    }
  }
}

TEST(Sandwich, FewClustersGetTheSpreadOfTheFitsWithoutEach) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    Case c = random_case(90, 3, seed, seed > 1);
    for (arma::uword i = 0; i < 90; ++i) c.x(i, 2) = std::floor(std::sqrt(0.4 * i));
    c.data.columns.inputs = {"x1,x2"};
    const arma::vec whole(c.fit().model.weights);
    arma::mat expected(3, 3, arma::fill::zeros);
    for (int cluster = 0; cluster < 6; ++cluster) {
      const arma::vec change =
          arma::vec(c.rows(arma::find(c.x.col(2) != cluster)).fit().model.weights) - whole;
      expected += change * change.t() * 5 / 6;
    }
    c.data.rules.cluster_columns = {"x3"};
    c.request.inference.sandwich = {SandwichKind::clusters};
    EXPECT_TRUE(arma::approx_equal(printed_covariance(c.fit().model).covariance(), expected, "both",
                                   1e-12, 1e-9));
  }
}

Fit fit_with_parts(Case c, const std::string& formula) {
  c.data.formula = parse_formula(formula);
  c.request.inference.wants_parts = true;
  return c.fit();
}

TEST(PartTests, CompareTheModelsWithAndWithoutThePart) {
  const Case c = random_case(50, 3, 4, true);
  const auto rss = [&](const char* formula) { return fit_with_parts(c, formula).statistics.rss; };
  const Fit whole = fit_with_parts(c, "poly(x1)*x2 + x3");
  const Wide variance = whole.statistics.sigma * whole.statistics.sigma;
  const std::vector<WaldTest> tests = test_parts(whole.model);
  expect_close(tests[0].f, (rss("x2 + x3") - rss("poly(x1) + x2 + x3")) / 2 / variance, 1e-9);
  expect_close(tests[2].f, (rss("poly(x1)*x2") - whole.statistics.rss) / variance, 1e-9);
  expect_close(tests[3].f, (rss("poly(x1) + x2 + x3") - whole.statistics.rss) / 2 / variance, 1e-9);
}

TEST(PartTests, AreEmptyForAPartThatACopyCouldReplace) {
  Case c = random_case(30, 3, 5);
  c.x.col(2) = 2 * c.x.col(0);
  const std::vector<WaldTest> tests = test_parts(fit_with_parts(c, "x1 + x2 + x3").model);
  EXPECT_TRUE(std::isnan(tests[0].f) && tests[1].f > 0 && std::isnan(tests[2].f));
}

TEST(Importance, IsThatOfCentredFactorsWhateverTheOrigins) {
  Case c = random_case(40, 2, 6);
  const arma::mat centred = c.x.each_row() - arma::mean(c.x);
  const arma::mat z = arma::join_rows(with_ones(centred), centred.col(0) % centred.col(1));
  const arma::vec expected = arma::abs(arma::solve(z, c.y)) % arma::stddev(z, 1).t();
  c.x.each_row() += arma::rowvec{1e5, -2000};
  const Model model = fit_with_parts(c, "x1*x2").model;
  for (std::size_t k = 0; k < 3; ++k)
    expect_close(model.parts[k].importance, expected[k + 1], 1e-8);
  expect_close(Contributions(model).mean(), arma::mean(c.y), 1e-9);
}

TEST(PartDf, AddUpToTheTraceOfTheHatMatrix) {
  Case c = random_case(40, 3, 7).penalty("ridge", {5});
  const arma::mat centred = c.x.each_row() - arma::mean(c.x);
  const arma::mat hat =
      arma::solve(centred.t() * centred + 5 * arma::eye(3, 3), centred.t() * centred);
  const Model model = fit_with_parts(c, "x1 + x2 + x3").model;
  for (std::size_t k = 0; k < 3; ++k) expect_close(model.parts[k].df, hat(k, k), 1e-10);
}

}  // namespace

}  // namespace basisfit
