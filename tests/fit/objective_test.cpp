// Every combination of options, against the optimality conditions of its objective as the manual
// states it, recomputed from the raw rows.

#include "cases.h"

namespace basisfit {
namespace {

constexpr double kAlpha = 0.3;
constexpr double kQ = 1.5;

/// The objective is loss·RSS + l1·Σ|s·w| + l2·Σ(s·w)² + lq·Σ|s·w|^q.
struct Factors {
  double loss, l1, l2, lq;
};

Factors factors_of(const Case& c, double lambda) {
  const std::string_view kind = c.request.objective.penalty->name();
  const double n = arma::sum(c.weights());
  if (kind == "lq") {
    return {c.request.objective.convention == Convention::mean ? 1 / n : 1, 0, 0, lambda};
  }
  const double alpha = kind == "elastic-net" ? kAlpha : (kind == "lasso" ? 1 : 0);
  const double l1 = lambda * alpha;
  const double l2 = lambda * (1 - alpha);
  switch (c.request.objective.convention) {
    case Convention::sum:
      return {1, l1, l2, 0};
    case Convention::mean:
      return {1 / n, l1, l2, 0};
    case Convention::sklearn:
      return kind == "ridge" ? Factors{1, 0, l2, 0} : Factors{0.5 / n, l1, l2 / 2, 0};
    default:
      if (c.request.objective.intercept == Intercept::none) {
        return {0.5 / n, l1, l2 / 2 / std::sqrt(arma::dot(arma::square(c.y), c.weights()) / n), 0};
      }
      return {0.5 / n, l1, l2 / 2 / weighted_sd(c.y, c.weights()), 0};
  }
}

void expect_optimal(const Case& c, const PathPoint& point) {
  const Objective& objective = c.request.objective;
  const arma::vec w(point.weights);
  const arma::vec v = c.weights();
  const arma::mat z = with_ones(c.x);
  const arma::vec residuals = c.y - z * w;
  const auto [loss, l1, l2, lq] = factors_of(c, point.statistics.lambda);
  const double rss = arma::dot(v, arma::square(residuals));
  double total = loss * rss;
  for (arma::uword j = 0; j < w.n_elem; ++j) {
    if (j == 0 && objective.intercept == Intercept::none) {
      EXPECT_EQ(w(0), 0);
      continue;
    }
    double s = j > 0 && objective.standardizes() ? weighted_sd(z.col(j), v) : 1;
    if (j == 0 && objective.intercept == Intercept::free) s = 0;
    if (j == 2 && !objective.unpenalized.empty()) s = 0;
    const double size = std::abs(s * w(j));
    total += l1 * size + l2 * size * size + lq * std::pow(size, kQ);

    const double pull = 2 * loss * arma::dot(z.col(j), v % residuals);
    const double push = s * (l1 + 2 * l2 * size + lq * kQ * std::pow(size, kQ - 1));
    const double slack = 1e-9 * loss * arma::norm(z.col(j) % v) * arma::norm(c.y);
    const bool one_sign = objective.nonnegative && j > 0;
    EXPECT_TRUE(!one_sign || w(j) >= 0);
    if (w(j) != 0) {
      EXPECT_NEAR(pull, w(j) > 0 ? push : -push, slack) << "term " << j;
    } else {
      EXPECT_LE(one_sign ? pull : std::abs(pull), push + slack) << "term " << j;
    }
  }
  EXPECT_NEAR(point.statistics.rss, rss, 1e-9 * (rss + 1e-6));
  EXPECT_NEAR(point.statistics.objective, total, 1e-9 * total + 1e-18);
  EXPECT_LE(point.statistics.optimality, 1e-9);
}

void expect_every_variant_optimal(std::string_view kind, Intercept intercept,
                                  Convention convention) {
  for (unsigned bits = 0; bits < 32; ++bits) {
    const auto bit = [&](int k) { return (bits >> k & 1) != 0; };
    if (bit(3) && kind == "lq") continue;
    SCOPED_TRACE(bits);
    Case c = random_case(bit(4) ? 7 : 25, bit(4) ? 12 : 5, bits, bit(0));
    c.penalty(kind, {0.3, 20, 0.01, 0}, {{"l1-ratio", kAlpha}, {"q", kQ}});
    c.objective().nonnegative = bit(3);
    c.objective().intercept = intercept;
    c.objective().convention = convention;
    c.objective().standardize = bit(1);
    if (bit(2)) c.objective().unpenalized = {"x2"};
    for (const PathPoint& point : c.path()) expect_optimal(c, point);
  }
}

TEST(Objective, EveryCombinationMeetsItsOptimalityConditions) {
  using enum Convention;
  for (const std::string_view kind : {"ridge", "lasso", "elastic-net", "lq"}) {
    for (const Intercept intercept : {Intercept::free, Intercept::penalized, Intercept::none}) {
      for (const Convention convention : {sum, mean, sklearn, glmnet}) {
        if (kind == "lq" && convention > mean) continue;  // The command line refuses it.
        SCOPED_TRACE(testing::PrintToString(std::tuple(kind, intercept, convention)));
        expect_every_variant_optimal(kind, intercept, convention);
      }
    }
  }
}

TEST(Objective, NonnegativeLeastSquaresIsOptimal) {
  Case c = random_case(30, 6, 1, true);
  c.objective().nonnegative = true;
  const PathPoint point = c.path().front();
  expect_optimal(c, point);
  EXPECT_EQ(point.weights[2], 0);
}

TEST(Objective, APenaltyOnPowersIsOnTheNamedTerms) {
  for (const Intercept intercept : {Intercept::free, Intercept::penalized, Intercept::none}) {
    Case c = random_case(30, 1, 2).penalty("lasso", {0.5});
    c.x += 3;
    c.objective().intercept = intercept;
    Case spelled_out = c;
    spelled_out.x = arma::join_rows(c.x, arma::square(c.x), arma::pow(c.x, 3));
    expect_optimal(spelled_out, c.basis("poly", {{"degree", {3}}}).path().front());
  }
}

TEST(Objective, TheDefaultGridStartsWhereTheFirstTermEnters) {
  for (const Convention convention : {Convention::sum, Convention::mean, Convention::glmnet}) {
    for (const arma::uword inputs : {4, 40}) {
      Case c = random_case(23, inputs, inputs).penalty("elastic-net", {});
      c.objective().convention = convention;
      const std::vector<PathPoint> path = c.path();
      ASSERT_EQ(path.size(), 100);
      const double top = path[0].statistics.lambda;
      EXPECT_EQ(path[0].statistics.nonzero, 0);
      EXPECT_EQ(c.penalty("elastic-net", {top * (1 - 1e-9)}).fit().statistics.nonzero, 1);
      expect_close(path[99].statistics.lambda, top * (inputs > 23 ? 1e-2 : 1e-4), 1e-12);
    }
  }
}

TEST(Objective, KnotsAreInTheConventionAskedFor) {
  Case c = random_case(30, 5, 1).penalty("lasso", {});
  c.request.search.knots = true;
  c.objective().convention = Convention::glmnet;
  for (const PathPoint& point : c.path()) expect_optimal(c, point);
}

TEST(Objective, HasASolutionWithoutTermsOrSpareRows) {
  for (const Intercept intercept : {Intercept::free, Intercept::penalized, Intercept::none}) {
    for (const std::string_view kind : {"ridge", "lasso"}) {
      for (Case c : {random_case(1, 2, 1), random_case(5, 1, 1).basis("poly", {{"degree", {0}}})}) {
        c.objective().intercept = intercept;
        for (const double lambda : {0.0, 1.0}) {
          const Fit fit = c.penalty(kind, {lambda}).fit();
          Case named = c;
          named.x.resize(c.y.n_elem, fit.statistics.terms);
          expect_optimal(named, {fit.statistics, fit.model.weights});
        }
      }
    }
  }
}

TEST(Objective, AConstantTermGetsNoWeightWhenStandardized) {
  Case c = random_case(20, 3, 5).penalty("ridge", {1});
  c.x.col(2).fill(7);
  c.objective().intercept = Intercept::none;
  c.objective().standardize = true;
  EXPECT_EQ(c.fit().model.weights[3], 0);
}

TEST(Objective, AConstantTargetIsTheIntercept) {
  for (const std::string_view kind : {"ols", "ridge", "lasso"}) {
    Case c = random_case(20, 2, 5).penalty(kind, {}).select(Criterion::cv);
    c.y.fill(0.1);
    EXPECT_THAT(c.fit().model.weights, testing::ElementsAre(0.1, 0, 0));
  }
}

TEST(Objective, UnevenSpreadsGetAWarningUnlessTheUserHasDecided) {
  Case c = random_case(20, 2, 5).penalty("ridge", {1});
  c.x.col(1) *= 1000;
  for (const auto standardize : {std::optional<bool>(), std::optional(false)}) {
    const Heard heard;
    c.objective().standardize = standardize;
    std::ignore = c.fit();
    EXPECT_EQ(heard.warnings.find("--standardize") != std::string::npos, !standardize);
  }
}

}  // namespace
}  // namespace basisfit
