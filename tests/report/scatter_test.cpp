#include "report/plot/scatter.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace basisfit {
namespace {

TEST(Scatter, KeepsAFewPointsWhole) {
  Scatter scatter;
  scatter.add(1, 2, false);
  scatter.add(NAN, 2, false);
  scatter.add(3, 4, true);
  EXPECT_THAT(scatter.thinned(), testing::ElementsAre(testing::FieldsAre(1, 2, false, 0),
                                                      testing::FieldsAre(3, 4, true, 1)));
}

TEST(Scatter, SamplesSortedRowsEvenlyAndKeepsAnOutlier) {
  Scatter scatter;
  for (int i = 0; i < 200'000; ++i) scatter.add(i, i == 77'777 ? i + 50 : i, false);
  const std::vector<Scatter::Point> points = scatter.thinned();
  EXPECT_NEAR(points.size(), Scatter::kSampleSize, 6);
  // The count below the median is binomial, with a standard deviation of 32.
  EXPECT_NEAR(std::ranges::count_if(points, [](const auto& p) { return p.x < 100'000; }), 2000,
              130);
  EXPECT_EQ(std::ranges::count(points, 77'777, &Scatter::Point::x), 1);
}

}  // namespace
}  // namespace basisfit
