#pragma once

#include <cstddef>
#include <vector>

#include "support/random.h"

namespace basisfit {

using Point = std::vector<double>;

double squared_distance(const Point& a, const Point& b);

/// `count` centres by k-means++ and Lloyd's steps; fewer if the points have fewer distinct values.
std::vector<Point> kmeans(const std::vector<Point>& points, std::size_t count, Random& draws);

}  // namespace basisfit
