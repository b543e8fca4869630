#include "model/distributions.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace basisfit {

double critical_value(double level, std::optional<double> freedom) {
  if (freedom && !(*freedom > 0)) return NAN;
  const double tail = (1 - level) / 2;
  return freedom ? quantile(complement(boost::math::students_t(*freedom), tail))
                 : quantile(complement(boost::math::normal(), tail));
}

double two_sided_p(double t, double freedom) {
  if (std::isnan(t) || !(freedom > 0)) return NAN;
  return 2 * cdf(complement(boost::math::students_t(freedom), std::abs(t)));
}

}  // namespace basisfit
