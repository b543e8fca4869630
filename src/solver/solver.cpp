#include "solver/solver.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace basisfit {

Solver::Range positive_range(long double largest, long double depth) {
  if (!(largest > 0)) largest = 1;
  const auto positive = [](long double lambda) {
    if (lambda > std::numeric_limits<double>::max()) return HUGE_VAL;
    return std::max(static_cast<double>(lambda), std::numeric_limits<double>::min());
  };
  return {positive(largest), positive(largest * depth)};
}

}  // namespace basisfit
