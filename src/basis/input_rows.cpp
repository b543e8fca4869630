#include "basis/input_rows.h"

#include <algorithm>
#include <array>

#include "support/prefetch.h"

namespace basisfit {

void InputRows::copy_columns(std::span<const std::size_t> inputs, double* columns) const {
  // A few rows at a time, which fill half a line of the cache in each column.
  constexpr std::size_t kAtOnce = 4, kAhead = 8, kMostFetched = 128;
  const std::size_t count = size();
  const std::size_t fetched = inputs.size() > 1 ? std::min(stride, kMostFetched) : 0;
  std::size_t first = 0;
  for (; first + kAtOnce <= count; first += kAtOnce) {
    std::array<const double*, kAtOnce> from;
    for (std::size_t i = 0; i < kAtOnce; ++i) {
      from[i] = values + rows[first + i] * stride;
      prefetch(values + rows[std::min(first + i + kAhead, count - 1)] * stride, fetched);
    }
    double* to = columns + first;
    for (const std::size_t input : inputs) {
      const std::array some{from[0][input], from[1][input], from[2][input], from[3][input]};
      std::ranges::copy(some, to);
      to += count;
    }
  }
  for (; first < count; ++first) {
    for (std::size_t k = 0; k < inputs.size(); ++k)
      columns[k * count + first] = values[rows[first] * stride + inputs[k]];
  }
  for (std::size_t k = 0; zscores != nullptr && k < inputs.size(); ++k) {
    for (double& value : std::span(columns + k * count, count))
      value = (value - zscores->mean[inputs[k]]) / zscores->sd[inputs[k]];
  }
}

}  // namespace basisfit
