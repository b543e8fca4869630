#include "model/conformal.h"

#include <algorithm>
#include <cmath>

namespace basisfit {
namespace {

/// 20·0.95 must not be rounded up to 20.
constexpr double kLevelSlack = 1e-9;

double conformal_quantile(const std::vector<double>& ascending, double level) {
  const auto count = static_cast<double>(ascending.size());
  const double rank = std::max(1.0, std::ceil((count + 1) * level - kLevelSlack));
  return rank <= count ? ascending[static_cast<std::size_t>(rank) - 1] : NAN;
}

}  // namespace

ConformalWidths::ConformalWidths(const ConformalErrors& errors, double level)
    : by_(errors.by), knots_(errors.knots), widths_(errors.scales) {
  std::vector<double> all;
  for (const std::vector<double>& some : errors.errors) {
    all.insert(all.end(), some.begin(), some.end());
  }
  std::ranges::sort(all);
  for (std::size_t k = 0; k < widths_.size(); ++k) {
    const std::size_t list = std::clamp<std::size_t>(k, 1, errors.errors.size()) - 1;
    const double own = conformal_quantile(errors.errors[list], level);
    widths_[k] *= std::isnan(own) ? conformal_quantile(all, level) : own;
  }
}

double ConformalWidths::at(double prediction, double lead) const {
  return interpolated(knots_, widths_, by_ == ConformalErrors::By::lead ? lead : prediction);
}

std::size_t errors_needed(double level) {
  return static_cast<std::size_t>(std::max(1.0, std::ceil((level - kLevelSlack) / (1 - level))));
}

double interpolated(const std::vector<double>& knots, const std::vector<double>& values, double x) {
  if (!(x < knots.back())) return values.back();
  if (x <= knots.front()) return values.front();
  const std::size_t next = std::ranges::upper_bound(knots, x) - knots.begin();
  const double share = (x - knots[next - 1]) / (knots[next] - knots[next - 1]);
  return std::lerp(values[next - 1], values[next], share);
}

}  // namespace basisfit
