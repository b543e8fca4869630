#include "basis/kinds/kmeans.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace basisfit {
namespace {

// The centres only have to cover the data, so the steps need not have settled.
constexpr int kLloydSteps = 20;

/// Each new centre is a point, drawn in proportion to its squared distance from the earlier ones.
std::vector<Point> spread_centres(const std::vector<Point>& points, std::size_t count,
                                  Random& draws) {
  std::vector<Point> centres{points[draws.below(points.size())]};
  std::vector<double> nearest(points.size(), std::numeric_limits<double>::infinity());
  std::vector<double> running(points.size());
  while (centres.size() < count) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      nearest[i] = std::min(nearest[i], squared_distance(points[i], centres.back()));
    }
    std::partial_sum(nearest.begin(), nearest.end(), running.begin());
    const auto drawn = std::ranges::upper_bound(running, draws.fraction() * running.back());
    if (drawn == running.end()) break;
    centres.push_back(points[drawn - running.begin()]);
  }
  return centres;
}

std::size_t nearest_centre(const Point& point, const std::vector<Point>& centres) {
  std::size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t j = 0; j < centres.size(); ++j) {
    const double distance = squared_distance(point, centres[j]);
    if (distance < least) std::tie(best, least) = std::pair(j, distance);
  }
  return best;
}

}  // namespace

double squared_distance(const Point& a, const Point& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

std::vector<Point> kmeans(const std::vector<Point>& points, std::size_t count, Random& draws) {
  std::vector<Point> centres = spread_centres(points, count, draws);
  std::vector<std::size_t> owner(points.size());
  for (int step = 0; step < kLloydSteps; ++step) {
    tbb::parallel_for(std::size_t{0}, points.size(),
                      [&](std::size_t i) { owner[i] = nearest_centre(points[i], centres); });
    const std::vector<Point> before = centres;
    std::vector<double> members(centres.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      Point& mean = centres[owner[i]];
      const double share = 1 / ++members[owner[i]];
      for (std::size_t d = 0; d < mean.size(); ++d)
        mean[d] = std::lerp(mean[d], points[i][d], share);
    }
    if (centres == before) break;
  }
  std::ranges::sort(centres);
  return centres;
}

}  // namespace basisfit
