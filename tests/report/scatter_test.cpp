#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "report/plot/scatter.h"

namespace basisfit {
namespace {

TEST(Scatter, KeepsAFewPointsWhole) {
  Scatter scatter;
  scatter.add({1, 2, false});
  scatter.add({NAN, 2, false});
  scatter.add({3, 4, true});
  const std::vector<Scatter::Point> points = scatter.thinned();
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(std::tuple(points[0].x, points[0].y, points[0].held_out), std::tuple(1, 2, false));
  EXPECT_EQ(std::tuple(points[1].x, points[1].y, points[1].held_out), std::tuple(3, 4, true));
}

TEST(Scatter, SamplesSortedRowsEvenlyAndKeepsAnOutlier) {
  Scatter scatter;
  for (int i = 0; i < 200'000; ++i) {
    const double residual = i == 77'777 ? 50 : 0;
    scatter.add({.x = 1.0 * i, .y = i + residual, .residual = residual});
  }
  const std::vector<Scatter::Point> points = scatter.thinned();
  EXPECT_NEAR(points.size(), Scatter::kSampleSize, 6);
  // The count below the median is binomial, with a standard deviation of 32.
  EXPECT_NEAR(std::ranges::count_if(points, [](const auto& p) { return p.x < 100'000; }), 2000,
              130);
  EXPECT_EQ(std::ranges::count(points, 77'777, &Scatter::Point::x), 1);
}

}  // namespace
}  // namespace basisfit
