#include "inference/anderson_rubin.h"

#include <numbers>
#include <numeric>
#include "linalg/triangle.h"
#include "model/distributions.h"

namespace basisfit {

// With b = tan θ, and the residuals scaled by cos θ, all weights lie on a half circle.
Answer test_by(const AndersonRubin& test, double level) {
  constexpr int kAngles = 200, kBisections = 60;
  constexpr double kQuarter = std::numbers::pi / 2;
  const arma::uword count = test.of_term.size();
  const auto p_value = [&](double angle) {
    const double c = std::cos(angle), s = std::sin(angle);
    const auto covariance = [&](std::size_t k) {
      return arma::mat(test.covariances[k].data(), count, count);
    };
    const arma::vec weights = c * arma::vec(test.of_residual) - s * arma::vec(test.of_term);
    arma::mat root;
    if (!arma::chol(root, arma::symmatu(c * c * covariance(0) + c * s * covariance(1) +
                                        s * s * covariance(2))))
      return 1.0;
    return f_tail(arma::accu(arma::square(solve_upper_transposed(root, weights))) /
                      static_cast<double>(count),
                  static_cast<double>(count), test.freedom);
  };
  const auto is_kept = [&](double angle) { return p_value(angle) >= 1 - level; };
  Answer result{.p_value = p_value(std::atan(-test.estimate / test.unit))};
  if (is_kept(kQuarter)) return {.p_value = result.p_value, .lower = -HUGE_VAL, .upper = HUGE_VAL};
  for (const double side : {-1, 1}) {
    int step = kAngles - 1;
    while (step > -kAngles && !is_kept(side * kQuarter * step / kAngles)) --step;
    if (step == -kAngles) return result;
    double inside = side * kQuarter * step / kAngles, outside = inside + side * kQuarter / kAngles;
    for (int round = 0; round < kBisections; ++round) {
      const double middle = std::midpoint(inside, outside);
      (is_kept(middle) ? inside : outside) = middle;
    }
    (side * test.unit < 0 ? result.lower : result.upper) =
        test.estimate + test.unit * std::tan(inside);
  }
  return result;
}

}  // namespace basisfit
