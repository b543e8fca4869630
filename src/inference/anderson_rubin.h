#pragma once

#include <functional>
#include <optional>
#include <vector>
#include "model/questions/quantity.h"

namespace basisfit {

/// Tests any weight of a model in which one term has weak instruments.
///
/// If that term's weight b were known, the rest would be least squares: another weight would be
/// estimated as w(b), a straight line in b, with a variance v(b). A value w₀ is kept if some b has
/// Q(b) + (w(b) − w₀)²/v(b) below k times the critical F, where Q is Anderson and Rubin's
/// statistic for the k instruments. This is the subset test of Guggenberger, Kleibergen,
/// Mavroeidis and Chen (2012). For the term itself, v is 0 and the test is Anderson and Rubin's.
class SubsetTest {
 public:
  /// `test` must outlive it. Intervals are at `level`.
  SubsetTest(const AndersonRubin& test, double level);

  /// Replaces the p-value and the interval of a weight. Its ends are infinite if the values that
  /// are kept have none, and NaN if no value is. `covariance` is that of the weight and the term's.
  [[nodiscard]] Answer operator()(Answer usual, const arma::mat& covariance,
                                  std::optional<double> freedom) const;

 private:
  /// A weight of the term. With b = tan θ, they all lie on a half circle.
  struct Point {
    double angle;
    double statistic;  ///< Q(b)
    double change;     ///< From the estimate.
    double noise;      ///< v(b), over that at the estimate.
  };

  [[nodiscard]] Point at(double angle) const;
  /// The least cost of any point. The search refines the best of the grid and `guess`.
  [[nodiscard]] double least(const std::function<double(const Point&)>& cost,
                             const Point& guess) const;

  const AndersonRubin& test_;
  double level_;
  std::vector<Point> grid_;  ///< It starts with b = ∞.
};

}  // namespace basisfit
