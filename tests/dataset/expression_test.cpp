#include "dataset/expression.h"

#include <gtest/gtest.h>

namespace basisfit {
namespace {

TEST(Operation, HasTheSlopeOfItsValues) {
  constexpr double kStep = 1e-6;
  const ValueAndSlope a{1.3, 2}, b{0.7, -3};
  for (const Operation& operation : all_operations()) {
    const auto at = [&](double t) {
      return operation.apply(a.value + t * a.slope, b.value + t * b.slope);
    };
    EXPECT_NEAR(operation.slope(a, b, at(0)), (at(kStep) - at(-kStep)) / (2 * kStep), 1e-7)
        << operation.name;
  }
}

}  // namespace
}  // namespace basisfit
