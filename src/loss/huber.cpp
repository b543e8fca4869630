#include <cmath>

#include "loss/loss.h"

namespace basisfit {
namespace {

/// Keeps 95% of the efficiency of least squares under normal noise.
constexpr double kCorner = 1.345;

}  // namespace

/// Squared up to the corner, and linear beyond.
constexpr Loss kHuberLoss{
    .name = "huber",
    .weight = [](double u) { return std::abs(u) > kCorner ? kCorner / std::abs(u) : 1; },
    .curvature = [](double u) { return std::abs(u) > kCorner ? 0.0 : 1.0; }};

}  // namespace basisfit
