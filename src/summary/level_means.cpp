#include "summary/level_means.h"

#include <cmath>

namespace basisfit {

bool LevelMeans::join(std::uint32_t level, double weight, double* mean) {
  if (levels_.empty() || levels_[latest_] != level) {
    const auto [entry, is_new] = places_.try_emplace(level, levels_.size());
    latest_ = entry->second;
    if (is_new) {
      levels_.push_back(level);
      weights_.push_back(weight);
      means_.insert(means_.end(), mean, mean + width_);
      return false;
    }
  }
  const double before = weights_[latest_];
  const double share = weight / (weights_[latest_] += weight);
  const double root = std::sqrt(before * share);
  double* own = &means_[latest_ * width_];
  for (std::size_t j = 0; j < width_; ++j) {
    const double distance = mean[j] - own[j];
    own[j] += share * distance;
    mean[j] = root * distance;
  }
  return true;
}

}  // namespace basisfit
