#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace basisfit {

/// Any number of points, thinned to as many as are worth drawing: a uniform sample, and the
/// extremes of x, y and the residual. The same points in the same order give the same sample.
class Scatter {
 public:
  static constexpr std::size_t kSampleSize = 4000;

  struct Point {
    double x = 0, y = 0;
    bool held_out = false;
    std::size_t group = 0;  ///< Which curve it belongs to.
    double residual = 0;
    double error = NAN;  ///< Its known standard deviation.
    bool is_turned_down = false;
    std::uint64_t number = 0;  ///< How many came before it.
  };

  /// Ignores a point that is not finite.
  void add(Point point);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// In the order they came.
  [[nodiscard]] std::vector<Point> thinned() const;

 private:
  std::uint64_t count_ = 0;
  std::vector<Point> sample_;
  std::array<Point, 3> lowest_, highest_;
  std::mt19937_64 random_;
};

}  // namespace basisfit
