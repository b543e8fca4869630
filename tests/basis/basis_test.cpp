#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "basis/difference.h"
#include "basis/kinds/exponentials.h"
#include "basis/kinds/list.h"
#include "basis/learned.h"
#include "harness/heard.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<double>;

auto near(const Numbers& expected, double tolerance = 1e-14) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

constexpr const char* kZeroToFour = "x,y\n0,1\n1,2\n4,7\n";
constexpr const char* kThreeInputs = "a,b,c,y\n1,20,-3,1\n2,50,7,2\n4,10,9,7\n";
constexpr const char* kMixed = "a,kind,b,y\n1,q,5,1\n3,p,9,2\n1,q,5,4\n3,r,9,3\n1,p,5,7\n3,r,9,9\n";

TEST(Linear, KeepsIndicatorsInTheirColumnsPlace) {
  const Learned linear(kMixed, {});
  EXPECT_THAT(linear.names(), ElementsAre("a", "kind=q", "kind=r", "b"));
  EXPECT_THAT(linear.at({7, 2, 8}), ElementsAre(7, 0, 1, 8));
  EXPECT_THAT(linear.at({7, 0, 8}), ElementsAre(7, 0, 0, 8));
  EXPECT_THAT(Learned(kMixed, all_inputs("poly")).names(),
              ElementsAre("a", "b", "a^2", "a*b", "b^2", "kind=q", "kind=r"));
}

TEST(Linear, KeepsOnlyTheFirstBaselineWithoutAnIntercept) {
  const Learned learned("f,g,y\np,u,1\nq,v,2\np,v,4\nq,u,3\n", Asked{{.keep_baseline = true}});
  EXPECT_THAT(learned.names(), ElementsAre("f=p", "f=q", "g=v"));
  EXPECT_THAT(learned.at({0, 1}), ElementsAre(1, 0, 1));
}

// PolynomialFeatures lists combinations_with_replacement of the inputs, degree by degree.
TEST(Poly, HasTheOrderOfScikitLearn) {
  const Learned cubic(kThreeInputs, all_inputs("poly", {{"degree", {3}}}));
  EXPECT_EQ(cubic.names(),
            (std::vector<std::string>{"a", "b", "c", "a^2", "a*b", "a*c", "b^2", "b*c", "c^2",
                                      "a^3", "a^2*b", "a^2*c", "a*b^2", "a*b*c", "a*c^2", "b^3",
                                      "b^2*c", "b*c^2", "c^3"}));
  EXPECT_EQ(cubic.at({2, 3, 5}),
            (Numbers{2, 3, 5, 4, 6, 10, 9, 15, 25, 8, 12, 20, 18, 30, 50, 27, 45, 75, 125}));
  EXPECT_THAT(cubic.basis.inputs_by_term()[11], ElementsAre(0, 0, 2));
}

TEST(Poly, LeavesOutInteractionsOrEverything) {
  const Learned powers(kThreeInputs, per_column("poly(c, a, degree=3, no-interactions)"));
  EXPECT_THAT(powers.names(), ElementsAre("c", "a", "c^2", "a^2", "c^3", "a^3"));
  EXPECT_THAT(powers.at({5, 2}), ElementsAre(5, 2, 25, 4, 125, 8));
  EXPECT_THAT(Learned(kThreeInputs, all_inputs("poly", {{"degree", {0}}})).at({2, 3, 5}),
              testing::IsEmpty());
}

TEST(Poly, MapsWorkingTermsToNamedOnes) {
  const Learned learned(kThreeInputs, per_column("b + poly(a, c, degree=4) + poly(b)"));
  const Numbers x{2.5, 31, -1.25};
  const arma::mat working = learned.basis.evaluate(x, 3).dense;
  const TermMap map = learned.basis.map_to(learned.basis.as_named(learned.schema)).value();
  const std::vector<Wide> named = map.terms(std::vector<Wide>(working.begin(), working.end()));
  EXPECT_EQ(Numbers(named.begin() + 1, named.end()), learned.at(x));

  std::vector<Wide> weights(map.size);
  std::iota(weights.begin(), weights.end(), -3);
  EXPECT_EQ(std::inner_product(working.begin(), working.end(), map.weights(weights).begin(), 0.0L),
            std::inner_product(named.begin(), named.end(), weights.begin(), 0.0L));
  EXPECT_FALSE(learned.basis.map_to(learned.basis));
}

TEST(Poly, ExpandsInThirtyDigits) {
  const Learned learned(kZeroToFour, all_inputs("poly", {{"degree", {10}}}));
  const Settings& constants = learned.basis.specs()[0].constants;
  const double x = 0.1;
  const Quad z = (Quad{x} - constants.at("origin")[0]) / constants.at("unit")[0];
  const std::array<std::uint32_t, 1> first_row{0};
  const MixedMatrix terms = learned.basis.evaluate({&x, 1, first_row});
  const arma::mat errors = learned.basis.rounding_errors({&x, 1, first_row}, terms);
  Quad power = 1;
  for (arma::uword j = 1; j <= 10; ++j) {
    power *= z;
    EXPECT_LT(static_cast<double>(magnitude((Quad{terms.dense[j]} + errors[j]) / power - 1)),
              1e-30);
  }
}

TEST(Poly, RefusesTooManyTermsBeforeListingThem) {
  const auto refusal = [](const char* text, double degree) {
    return error_of([&] { Learned(text, all_inputs("poly", {{"degree", {degree}}})); });
  };
  EXPECT_THAT(refusal(kThreeInputs, 200),
              AllOf(HasSubstr("1373700 terms"), HasSubstr("--no-interactions")));
  EXPECT_THAT(refusal(kZeroToFour, 1e11), HasSubstr("limit is 1000000"));
  EXPECT_THAT(refusal(kZeroToFour, 2000), HasSubstr("overflow"));
}

TEST(Poly, RefusesAMapThatWouldFillMemory) {
  const Learned huge(kThreeInputs, per_column("poly(a, b, degree=1000)"));
  EXPECT_THAT(error_of([&] { return huge.basis.map_to(huge.basis.as_named(huge.schema)); }),
              HasSubstr("--memory"));
}

TEST(Gaussian, SpansTheRangeWithItsSpacingAsWidth) {
  const Learned learned(kZeroToFour, all_inputs("gaussian", {{"count", {3}}}));
  EXPECT_THAT(learned.names(), ElementsAre("x:gauss1", "x:gauss2", "x:gauss3"));
  EXPECT_THAT(learned.at({0}), near({1, std::exp(-0.5), std::exp(-2)}));
  EXPECT_THAT(learned.at({1e300}), Each(0));
  EXPECT_EQ(Learned(kZeroToFour, all_inputs("gaussian")).basis.size(), 9);
}

TEST(Gaussian, TakesCentresAndWidth) {
  EXPECT_THAT(Learned(kZeroToFour, per_column("gaussian(x, centers=[7, 1])")).at({1}),
              near({std::exp(-0.5), 1}));
  EXPECT_THAT(Learned(kZeroToFour, per_column("gaussian(x, count=1, width=0.5)")).at({3}),
              near({std::exp(-2)}));
  EXPECT_THAT(Learned("x,y\n5,1\n5,2\n", all_inputs("gaussian")).at({5}), Each(1));
}

TEST(Sigmoid, IsTheLogisticFunction) {
  const Learned learned(kZeroToFour, all_inputs("sigmoid", {{"count", {2}}}));
  EXPECT_THAT(learned.names(), ElementsAre("x:sigmoid1", "x:sigmoid2"));
  EXPECT_THAT(learned.at({1}), near({1 / (1 + std::exp(-0.25)), 1 / (1 + std::exp(0.75))}));
  EXPECT_THAT(learned.at({-1e300}), Each(0));
  EXPECT_THAT(learned.at({1e300}), Each(1));
}

TEST(Fourier, IsSinesAndCosines) {
  const Learned learned(kZeroToFour, per_column("fourier(x, period=7, count=2)"));
  EXPECT_THAT(learned.names(), ElementsAre("x:sin1", "x:cos1", "x:sin2", "x:cos2"));
  const double angle = 2 * std::numbers::pi * 1.5 / 7;
  const Numbers terms{std::sin(angle), std::cos(angle), std::sin(2 * angle), std::cos(2 * angle)};
  for (const double turns : {0.0, -3.0, 1e14})
    EXPECT_THAT(learned.at({1.5 + 7 * turns}), near(terms));
}

TEST(Fourier, MakesAHarmonicThatTheSamplingCannotSeeExactlyZero) {
  const Learned monthly(kZeroToFour, per_column("fourier(x, period=12, count=6)"));
  for (int month = 0; month < 50; ++month) EXPECT_EQ(monthly.at({1.0 * month})[10], 0) << month;
}

TEST(Rbf, PutsACentreInEachCluster) {
  // Standardized, the clusters lie at (−1, −1) and (1, 1), so their spacing is √8.
  const Learned learned("a,b,y\n0,100,1\n2,500,2\n0,100,4\n2,500,3\n",
                        all_inputs("rbf", {{"count", {2}}}));
  EXPECT_THAT(learned.names(), ElementsAre("rbf1", "rbf2"));
  EXPECT_THAT(learned.at({0, 100}), near({1, std::exp(-0.5)}));
  EXPECT_THAT(learned.at({0, 500}), near({std::exp(-0.25), std::exp(-0.25)}));
}

TEST(Rbf, MovesEachCentreToItsClustersMean) {
  const Learned learned("x,y\n0,1\n1,1\n5,1\n100,1\n102,1\n200,1\n206,1\n",
                        per_column("rbf(x, count=3, width=2)"));
  EXPECT_NEAR(learned.at({2})[0], 1, 1e-15);
  EXPECT_NEAR(learned.at({101})[1], 1, 1e-15);
  EXPECT_NEAR(learned.at({203})[2], 1, 1e-15);
}

TEST(Rbf, HasNoMoreCentresThanDistinctRows) {
  const Heard heard;
  EXPECT_EQ(Learned(kZeroToFour, all_inputs("rbf")).basis.size(), 3);
  EXPECT_THAT(heard.warnings, HasSubstr("3 centres, not 9"));
}

// R's bs(women$height, df = 5), to seven digits.
TEST(Spline, HasTheValuesOfR) {
  const Learned learned(csv_of("x,y", 15, [](int i) { return fmt::format("{},1", 58 + i); }),
                        all_inputs("spline", {{"count", {5}}}));
  EXPECT_EQ(learned.names().back(), "x:spline5");
  EXPECT_THAT(learned.at({58}), Each(0));
  EXPECT_THAT(learned.at({59}), near({0.4534439, 0.0598579, 0.0016399, 0, 0}, 1e-7));
  EXPECT_THAT(learned.at({65}), near({0.03125, 0.46875, 0.46875, 0.03125, 0}));
  EXPECT_THAT(learned.at({72}), near({0, 0, 0, 0, 1}));
}

// Marsden's identity: (x − k)³₊ = Σ (tⱼ₊₁ − k)₊(tⱼ₊₂ − k)₊(tⱼ₊₃ − k)₊·Bⱼ(x) for each knot k.
TEST(Spline, SpansTheTruncatedCubicsAtTheQuantiles) {
  const Learned learned(csv_of("x,y", 11, [](int i) { return fmt::format("{},1", i * i); }),
                        all_inputs("spline", {{"count", {6}}}));
  const Numbers t{0, 0, 0, 0, 6.5, 25, 56.5, 100, 100, 100};
  for (const double knot : {0.0, 6.5, 25.0, 56.5}) {
    const auto above = [&](double x) { return std::max(x - knot, 0.0); };
    for (int x = 0; x <= 100; x += 5) {
      const Numbers b = learned.at({1.0 * x});
      double sum = 0;
      for (std::size_t j = 1; j <= b.size(); ++j) {
        sum += above(t[j + 1]) * above(t[j + 2]) * above(t[j + 3]) * b[j - 1];
      }
      EXPECT_NEAR(sum, std::pow(above(x), 3), 1e-8) << knot << " " << x;
    }
  }
}

// Without inner knots the terms are Bernstein's: 3u(1 − u)², 3u²(1 − u) and u³, for u = x / 4.
TEST(Spline, FollowsItsTangentsBeyondTheData) {
  const Learned learned(kZeroToFour, all_inputs("spline", {{"count", {3}}}));
  EXPECT_THAT(learned.at({1}), near({27.0 / 64, 9.0 / 64, 1.0 / 64}));
  EXPECT_THAT(learned.at({-8}), near({-6, 0, 0}));
  EXPECT_THAT(learned.at({12}), near({0, -6, 7}));
}

TEST(Spline, StaysFiniteOnTiedKnots) {
  const Learned ties(csv_of("x,y", 20, [](int i) { return fmt::format("{},1", i / 7); }),
                     all_inputs("spline", {{"count", {20}}}));
  for (const double x : {-1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0}) {
    const Numbers terms = ties.at({x});
    EXPECT_NEAR(std::accumulate(terms.begin(), terms.end(), 0.0), 1, 1e-14) << x;
  }
  EXPECT_THAT(Learned("x,y\n5,1\n5,2\n", all_inputs("spline")).at({6}), Each(0));
}

TEST(ZScores, StandardizeNumbersButNotLevels) {
  const Learned learned(kMixed, zscored(per_column("poly(a) + kind + gaussian(b, count=2)")));
  EXPECT_THAT(learned.names(),
              ElementsAre("z(a)", "z(a)^2", "kind=q", "kind=r", "z(b):gauss1", "z(b):gauss2"));
  EXPECT_THAT(learned.at({5, 1, 5}), near({3, 9, 1, 0, 1, std::exp(-0.5)}));
}

TEST(Log, IsOneTermAndNeedsAPositiveInput) {
  const Learned learned(kMixed, per_column("log(b)"));
  EXPECT_THAT(learned.names(), ElementsAre("log(b)"));
  EXPECT_THAT(learned.at({std::numbers::e}), near({1}));
  EXPECT_TRUE(learned.schema.inputs[0].positive);
}

TEST(Names, AreDistinct) {
  EXPECT_THAT(
      Learned("x,x^2,(intercept),y\n1,2,3,4\n", per_column("poly(x) + `x^2` + 3 + x")).names(),
      ElementsAre("x", "x^2", "x^2_2", "(intercept)_2", "x_2"));
}

TEST(Learn, RefusesColumnsThatABasisCannotTake) {
  const auto refusal = [](const char* terms) {
    return error_of([&] { Learned(kMixed, per_column(terms)); });
  };
  EXPECT_THAT(refusal("poly(kind)"), HasSubstr("is a category"));
  EXPECT_THAT(refusal("poly(a, b, 1)"), HasSubstr("names \"a\" twice"));
  EXPECT_THAT(refusal("poly(y)"), HasSubstr("and the target"));
}

TEST(Settings, AreCheckedUnderTheirFlagsNames) {
  const auto fault = [](const char* kind, const Settings& settings) {
    return fault_in(*find_kind(kind), settings, "--");
  };
  EXPECT_EQ(fault("poly", {{"degree", {0}}}), "");
  EXPECT_EQ(fault("poly", {{"degree", {1.5}}}), "--degree must be a whole number, 0 or more");
  EXPECT_EQ(fault("spline", {{"count", {2}}}), "--count must be a whole number, 3 or more");
  EXPECT_EQ(fault("rbf", {{"width", {0}}}), "--width must be above 0");
  EXPECT_EQ(fault("rbf", {{"width", {NAN}}}), "--width must be finite");
  EXPECT_THAT(fault("fourier", {}), HasSubstr("--period is needed"));
  EXPECT_THAT(fault("gaussian", {{"centers", {}}}), HasSubstr("--centers must be"));
  EXPECT_THAT(fault("gaussian", {{"centers", {1}}}), HasSubstr("--width is needed"));
  EXPECT_THAT(fault("gaussian", {{"centers", {1, 2}}, {"count", {2}}}),
              HasSubstr("cannot go with"));
}

TEST(Difference, NamesWhatDiffersButForFrames) {
  const auto between = [](const Learned& a, const Learned& b) {
    return difference({"A", a.schema, a.basis}, {"B", b.schema, b.basis});
  };
  const char* other = "x,y\n70,1\n90,2\n";
  const Asked poly = all_inputs("poly");
  const Asked bells = all_inputs("gaussian");
  EXPECT_EQ(between({kZeroToFour, poly}, {other, poly}), "");
  EXPECT_EQ(between({kZeroToFour, poly}, {other, {}}), "only A has \"x^2\"");
  EXPECT_EQ(between({kZeroToFour, bells}, {other, bells}),
            "A and B differ in the centers of gaussian(\"x\")");
  EXPECT_THAT(between({kZeroToFour, {}}, {"x,v\n1,2\n", {}}),
              HasSubstr("the target is \"y\" in A"));
  EXPECT_THAT(between({"a,b,y\n1,2,3\n", {}}, {"b,a,y\n1,2,3\n", {}}), HasSubstr("another order"));
  EXPECT_EQ(between({"k,y\np,1\nq,1\np,1\nq,1\n", {}}, {"k,y\np,1\np,2\n", {}}),
            "of the levels of \"k\", only A has \"q\"");
  const Asked by_zscores = zscored();
  EXPECT_THAT(between({kZeroToFour, by_zscores}, {other, by_zscores}),
              HasSubstr("--zscore-inputs"));
}

TEST(Exponentials, AreWithinOneUnitInTheLastPlace) {
  Numbers exponents{0, -0.0, -1e-300, kLeastExponent};
  for (int k = 1; k < 20'000; ++k) exponents.push_back(kLeastExponent * std::abs(std::sin(k)));
  Numbers values = exponents;
  exponentiate(values);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const long double exact = std::exp(static_cast<long double>(exponents[k]));
    ASSERT_LE(std::abs(values[k] - exact), std::nextafter(values[k], 2) - values[k])
        << exponents[k];
  }
  Numbers far{-69.01, -800, -1e300, -HUGE_VAL};
  exponentiate(far);
  EXPECT_THAT(far, Each(0));
}

}  // namespace
}  // namespace basisfit
