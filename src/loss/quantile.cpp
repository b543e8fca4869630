#include <map>
#include <mutex>
#include <numbers>

#include "loss/loss.h"

namespace basisfit {
namespace {

// ρ has no curvature but at 0, so a kernel of the residuals' scale spreads that out (Powell). The
// fit passes through some rows, and those say nothing of the density there.
WorkingRow quantile_row(double share, const FittedRow& row) {
  constexpr double kOnTheFit = 1e-8, kLeastCurvature = 1e-6;
  const double z = row.residual / row.scale;
  if (!(std::abs(z) > kOnTheFit))
    return {.weight = 1, .target = row.prediction, .curvature = kLeastCurvature};
  return {.weight = 1,
          .target = row.prediction + row.scale * (z < 0 ? share - 1 : share),
          .curvature = kLeastCurvature + std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi)};
}

}  // namespace

/// ρ(r) = r·(share − [r < 0]), whose sum is least where that share of the rows lies below the fit.
const Loss& quantile_loss(double share) {
  static std::mutex mutex;
  static std::map<double, Loss> known;
  const Loss loss{"quantile",
                  [share](const FittedRow& row) {
                    return row.residual * (row.residual < 0 ? share - 1 : share);
                  },
                  std::bind_front(quantile_row, share), nullptr, share};
  const std::scoped_lock lock(mutex);
  return known.try_emplace(share, loss).first->second;
}

}  // namespace basisfit
