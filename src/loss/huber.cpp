#include <cmath>

#include "loss/loss.h"

namespace basisfit {

/// Squared up to a corner, and linear beyond.
const Loss& huber_loss() {
  // Keeps 95% of the efficiency of least squares under normal noise.
  constexpr double kCorner = 1.345;
  static constexpr Loss kLoss{
      "huber", [](const FittedRow& row) -> WorkingRow {
        const double size = std::abs(row.residual) / row.sd;
        if (size > kCorner) return {.weight = kCorner / size, .target = row.target, .curvature = 0};
        return {.weight = 1, .target = row.target, .curvature = 1};
      }};
  return kLoss;
}

}  // namespace basisfit
