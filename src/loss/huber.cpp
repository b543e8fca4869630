#include "loss/loss.h"

namespace basisfit {

/// Squared up to a corner, and linear beyond.
const Loss& huber_loss() {
  // Keeps 95% of the efficiency of least squares under normal noise.
  constexpr double kCorner = 1.345;
  static const Loss loss{
      "huber",
      [](const FittedRow& row) {
        const double size = std::abs(row.residual), within = std::min(size, kCorner * row.scale);
        return within * (2 * size - within);
      },
      [](const FittedRow& row) -> WorkingRow {
        const double size = std::abs(row.residual) / row.scale;
        if (size > kCorner) return {.weight = kCorner / size, .target = row.target, .curvature = 0};
        return {.weight = 1, .target = row.target, .curvature = 1};
      }};
  return loss;
}

}  // namespace basisfit
