#pragma once

#include <cstddef>

namespace basisfit {

/// sum += factor·values. It is inline, so that it takes the vector instructions of its caller.
inline void add_scaled(double* __restrict sum, double factor, const double* __restrict values,
                       std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) sum[k] += factor * values[k];
}

}  // namespace basisfit
