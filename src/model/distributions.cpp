#include "model/distributions.h"

// As a constant expression, the table of factorials is copied at each use: half the time of a tail.
// clang-format off
#include <boost/math/tools/config.hpp>
#undef BOOST_MATH_HAVE_CONSTEXPR_TABLES
#undef BOOST_MATH_CONSTEXPR_TABLE_FUNCTION
#define BOOST_MATH_CONSTEXPR_TABLE_FUNCTION
// clang-format on

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <array>
#include <cmath>
#include <numbers>

namespace basisfit {
namespace {

// By default Boost works in long doubles, which takes longer than a small fit.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
// The gamma function of many degrees of freedom overflows on the way to a tail of 1.
using Overflowing = boost::math::policies::policy<
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;
using StudentsT = boost::math::students_t_distribution<double, InDoubles>;

/// P(|T| < t) as a finite series in cos²θ, where tan θ = t/√ν: Abramowitz and Stegun, 26.7.3
/// and 26.7.4.
double central_share(double t, int freedom) {
  const double tangent = t / std::sqrt(freedom), cosine_squared = 1 / (1 + tangent * tangent);
  double sum = 0, term = 1;
  for (int j = 2 + freedom % 2; j <= freedom; j += 2) {
    sum += term;
    term *= cosine_squared * (j - 1) / j;
  }
  if (freedom % 2 == 0) return tangent * std::sqrt(cosine_squared) * sum;
  return 2 * std::numbers::inv_pi * (std::atan(tangent) + tangent * cosine_squared * sum);
}

}  // namespace

double critical_value(double level, std::optional<double> freedom) {
  if (freedom && !(*freedom > 0)) return NAN;
  const double tail = (1 - level) / 2;
  if (!freedom) return quantile(complement(boost::math::normal(), tail));
  // Many groups have the same degrees of freedom.
  thread_local std::array<std::array<double, 3>, 256> known{};
  auto& [its_tail, its_freedom, value] =
      known[static_cast<std::size_t>(std::min(*freedom, 1e9)) % known.size()];
  if (its_tail != tail || its_freedom != *freedom)
    value = quantile(complement(StudentsT(*freedom), tail));
  its_tail = tail;
  its_freedom = *freedom;
  return value;
}

double two_sided_p(double t, std::optional<double> freedom) {
  if (std::isnan(t) || (freedom && !(*freedom > 0))) return NAN;
  // For small groups the series is ten times as quick. A tail above 0.01 loses under two digits to
  // it.
  constexpr double kMostFreedomOfSeries = 60, kLargestOfSeries = 2.5;
  if (freedom && *freedom <= kMostFreedomOfSeries && *freedom == std::floor(*freedom) &&
      std::abs(t) < kLargestOfSeries)
    return 1 - central_share(std::abs(t), static_cast<int>(*freedom));
  return 2 * (freedom ? cdf(complement(StudentsT(*freedom), std::abs(t)))
                      : cdf(complement(boost::math::normal(), std::abs(t))));
}

double f_tail(double f, double count, std::optional<double> freedom) {
  if (!(f >= 0 && count > 0) || (freedom && !(*freedom > 0))) return NAN;
  if (std::isinf(f * count)) return 0;
  // Boost gives up on tails that underflow anyway.
  constexpr double kFarOut = 1e5;
  if (!freedom)
    return f > kFarOut
               ? 0
               : cdf(complement(boost::math::chi_squared_distribution<double, Overflowing>(count),
                                f * count));
  return cdf(complement(boost::math::fisher_f_distribution<double, InDoubles>(count, *freedom), f));
}

double critical_f(double level, double count, std::optional<double> freedom) {
  if (!freedom) return quantile(boost::math::chi_squared(count), level) / count;
  return *freedom > 0 ? quantile(boost::math::fisher_f(count, *freedom), level) : NAN;
}

}  // namespace basisfit
