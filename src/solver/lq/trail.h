#pragma once

#include <optional>
#include <span>
#include <vector>

#include "linalg/matrix.h"
#include "linalg/triangle.h"

namespace basisfit {

/// The last few values of a vector along a path, from which the next is guessed.
class Trail {
 public:
  /// A vector's length may grow by a factor at each step, so its logarithm is kept apart.
  void add(double place, const arma::vec& value) {
    const double size = length(value);
    if (!(size > 0) || (!points_.empty() && !(place < points_.back().place))) points_.clear();
    if (size > 0)
      points_.push_back({place, arma::join_cols(value / size, arma::vec{std::log(size)})});
    if (points_.size() > kPoints) points_.erase(points_.begin());
  }

  /// By Lagrange's polynomial. Nothing unless the path goes on downwards, by a short step.
  [[nodiscard]] std::optional<arma::vec> extrapolated(double place) const {
    constexpr double kLongestStep = 0.5;
    const double step = points_.empty() ? 0 : points_.back().place - place;
    if (step <= 0 || step > kLongestStep) return {};
    // Points that lie closer than the step is long would magnify their errors.
    auto first = points_.end() - 1;
    while (first != points_.begin() && (first - 1)->place - first->place > step / 2) --first;
    const std::span used(first, points_.end());
    arma::vec sum(arma::size(points_.back().value), arma::fill::zeros);
    for (const Point& point : used) {
      double share = 1;
      for (const Point& other : used)
        share *= &other == &point ? 1 : (place - other.place) / (point.place - other.place);
      sum += share * point.value;
    }
    return sum.head(sum.n_elem - 1) * std::exp(sum.back());
  }

 private:
  static constexpr std::size_t kPoints = 5;

  struct Point {
    double place;
    arma::vec value;
  };
  std::vector<Point> points_;
};

}  // namespace basisfit
