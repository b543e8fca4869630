#include "inference/anderson_rubin.h"

#include <algorithm>
#include <numbers>
#include "linalg/triangle.h"
#include "model/distributions.h"

namespace basisfit {
namespace {

constexpr int kAngles = 400, kHalvings = 50;
constexpr double kAngleStep = std::numbers::pi / kAngles;

}  // namespace

SubsetTest::SubsetTest(const AndersonRubin& test, double level) : test_(test), level_(level) {
  grid_.reserve(kAngles);
  for (int k = kAngles / 2; k > -kAngles / 2; --k) grid_.push_back(at(k * kAngleStep));
}

SubsetTest::Point SubsetTest::at(double angle) const {
  const double b = std::tan(angle);
  const arma::uword count = test_.of_term.size();
  const auto part = [&](std::size_t power) {
    return arma::mat(test_.covariances[power].data(), count, count);
  };
  const arma::mat covariance = arma::symmatu(part(0) + b * part(1) + b * b * part(2));
  const arma::vec weights = arma::vec(test_.of_residual) - b * arma::vec(test_.of_term);
  arma::mat root;
  const double statistic = arma::chol(root, covariance)
                               ? arma::accu(arma::square(solve_upper_transposed(root, weights)))
                               : 0;
  // Every variance grows with the residuals, as those of the instruments' weights do.
  const double noise = arma::mean(covariance.diag() / part(0).eval().diag());
  return {angle, statistic, b * test_.unit, std::fmax(noise, 0)};
}

double SubsetTest::least(const std::function<double(const Point&)>& cost,
                         const Point& guess) const {
  double angle = guess.angle, lowest = cost(guess);
  const auto consider = [&](const Point& point) {
    if (const double own = cost(point); own < lowest) {
      lowest = own;
      angle = point.angle;
    }
  };
  std::ranges::for_each(grid_, consider);
  for (int round = 1; round <= kHalvings; ++round) {
    const double step = std::ldexp(kAngleStep, -round);
    for (const double near : {angle - step, angle + step}) consider(at(near));
  }
  return lowest;
}

Answer SubsetTest::operator()(Answer usual, const arma::mat& covariance,
                              std::optional<double> freedom) const {
  // The slope of w(b), and v at the estimate: what the term's weight leaves of the variance.
  const double slope = covariance(0, 1) / covariance(1, 1),
               variance = std::max(covariance(0, 0) - slope * covariance(0, 1), 0.0);
  if (std::isnan(variance)) return usual.untested();
  if (variance == 0 || !freedom || (test_.freedom && test_.freedom < freedom))
    freedom = test_.freedom;
  const auto count = static_cast<double>(test_.of_term.size());

  // Here w(b) is 0.
  const Point zero = at(std::atan2(-usual.estimate, slope * test_.unit));
  const double statistic = least(
      [&](const Point& point) {
        if (point.angle == zero.angle) return point.statistic;
        const double weight = usual.estimate + slope * point.change;
        return point.statistic + weight * weight / (variance * point.noise);
      },
      zero);
  usual.p_value = f_tail(statistic / count, count, freedom);

  const double bound = count * critical_f(level_, count, freedom);
  const auto end = [&](double side) -> double {
    if (grid_.front().statistic <= bound) return side * HUGE_VAL;
    const double reach = -least(
        [&](const Point& point) {
          if (!(point.statistic <= bound)) return HUGE_VAL;
          return -side * slope * point.change -
                 std::sqrt((bound - point.statistic) * variance * point.noise);
        },
        zero);
    return std::isinf(reach) ? NAN : usual.estimate + side * reach;
  };
  usual.lower = end(-1);
  usual.upper = end(1);
  return usual;
}

}  // namespace basisfit
