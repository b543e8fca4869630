#pragma once

#include <armadillo>
#include <deque>
#include <optional>
#include "linalg/triangle.h"

namespace basisfit {

/// The last few values of a vector along a path, from which the next is guessed.
class Trail {
 public:
  /// A vector's length may grow by a factor at each step, so its logarithm is kept apart.
  void add(double place, const arma::vec& value) {
    const double size = length(value);
    if (!(size > 0) || (!points_.empty() && !(place < points_.back().place - 1e-6)))
      points_.clear();
    if (size > 0)
      points_.push_back({place, arma::join_cols(value / size, arma::vec{std::log(size)})});
    if (points_.size() > kPoints) points_.pop_front();
  }

  /// By Lagrange's polynomial. Nothing unless the path goes on downwards, in a step like the
  /// others.
  [[nodiscard]] std::optional<arma::vec> extrapolated(double place) const {
    if (points_.size() < kPoints) return {};
    const double step = points_.back().place - place;
    if (step <= 0 || step > (points_.front().place - points_.back().place) / 2) return {};
    arma::vec sum(arma::size(points_.back().value), arma::fill::zeros);
    for (const Point& point : points_) {
      double share = 1;
      for (const Point& other : points_)
        share *= &other == &point ? 1 : (place - other.place) / (point.place - other.place);
      sum += share * point.value;
    }
    return sum.head(sum.n_elem - 1) * std::exp(sum.back());
  }

 private:
  static constexpr std::size_t kPoints = 4;

  struct Point {
    double place;
    arma::vec value;
  };
  std::deque<Point> points_;
};

}  // namespace basisfit
