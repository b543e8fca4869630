#include "report/plot/scatter.h"

#include <algorithm>
#include <cmath>

namespace basisfit {

void Scatter::add(Point point) {
  if (!std::isfinite(point.x) || !std::isfinite(point.y)) return;
  point.number = count_++;
  const auto measures = [](const Point& p) { return std::array{p.x, p.y, p.residual}; };
  for (std::size_t k = 0; k < lowest_.size(); ++k) {
    if (count_ == 1 || measures(point)[k] < measures(lowest_[k])[k]) lowest_[k] = point;
    if (count_ == 1 || measures(point)[k] > measures(highest_[k])[k]) highest_[k] = point;
  }

  // Reservoir sampling: the n-th point gets in with probability kSampleSize / n.
  if (sample_.size() < kSampleSize) {
    sample_.push_back(point);
  } else if (const std::uint64_t slot = random_() % count_; slot < kSampleSize) {
    sample_[slot] = point;
  }
}

std::vector<Scatter::Point> Scatter::thinned() const {
  if (count_ <= kSampleSize) return sample_;
  std::vector<Point> points = sample_;
  points.insert(points.end(), lowest_.begin(), lowest_.end());
  points.insert(points.end(), highest_.begin(), highest_.end());
  std::ranges::sort(points, {}, &Point::number);
  const auto same = [](const Point& a, const Point& b) { return a.number == b.number; };
  points.erase(std::unique(points.begin(), points.end(), same), points.end());
  return points;
}

}  // namespace basisfit
