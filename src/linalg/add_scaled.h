#pragma once

#include <cstddef>
#include <cstring>

namespace basisfit {

/// sum += factor·values. It is inline, so that it takes the vector instructions of its caller.
inline void add_scaled(double* __restrict sum, double factor, const double* __restrict values,
                       std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) sum[k] += factor * values[k];
}

/// Four numbers in one register, where the caller's instructions have such.
using Four = double __attribute__((vector_size(4 * sizeof(double))));

/// The same for those.
[[gnu::always_inline]] inline void add_four(double* sum, double factor, const Four& values) {
  Four total;
  std::memcpy(&total, sum, sizeof total);
  total += factor * values;
  std::memcpy(sum, &total, sizeof total);
}

}  // namespace basisfit
