#include "summary/level_means.h"

#include <cmath>

#include "support/vectorized.h"

namespace basisfit {

namespace {

BASISFIT_VECTORIZED void move_mean(double* __restrict own, const double* other, double share,
                                   double root, double* within, std::size_t count) {
  for (std::size_t j = 0; j < count; ++j) {
    const double distance = other[j] - own[j];
    own[j] += share * distance;
    within[j] = root * distance;
  }
}

}  // namespace

bool LevelMeans::join(std::uint64_t level, double weight, const double* mean, double* within) {
  if (weights_.empty() || levels()[latest_] != level) {
    latest_ = places_.add(level);
    if (latest_ == weights_.size()) {
      weights_.push_back(weight);
      means_.insert(means_.end(), mean, mean + width_);
      return false;
    }
  }
  const double before = weights_[latest_];
  const double share = weight / (weights_[latest_] += weight);
  move_mean(&means_[latest_ * width_], mean, share, std::sqrt(before * share), within, width_);
  return true;
}

}  // namespace basisfit
