#include "inference/order_statistic.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace basisfit {
namespace {

/// The number of this rank, from 0. Such numbers sort as their bits do, so each pass counts them by
/// 16 more bits and keeps to the bin that holds the rank.
double number_of_rank(const NumberPass& pass, std::uint64_t rank, std::size_t most_held) {
  std::uint64_t prefix = 0;
  for (int shift = 48; shift >= 0; shift -= 16) {
    std::vector<std::uint64_t> counts(1 << 16);
    std::vector<double> held;
    pass([&](std::span<const double> numbers) {
      for (const double number : numbers) {
        const std::uint64_t bits = std::bit_cast<std::uint64_t>(number) >> shift;
        if (bits >> 16 != prefix) continue;
        ++counts[bits & 0xFFFF];
        if (held.size() <= most_held) held.push_back(number);
      }
    });
    if (held.size() <= most_held) {
      std::ranges::nth_element(held, held.begin() + static_cast<std::ptrdiff_t>(rank));
      return held[rank];
    }
    std::uint64_t bin = 0;
    while (rank >= counts[bin]) rank -= counts[bin++];
    prefix = prefix << 16 | bin;
  }
  return std::bit_cast<double>(prefix);
}

}  // namespace

double median_of(const NumberPass& pass, std::size_t most_held) {
  std::vector<double> held;
  std::uint64_t count = 0;
  pass([&](std::span<const double> numbers) {
    count += numbers.size();
    if (count <= most_held) held.insert(held.end(), numbers.begin(), numbers.end());
  });
  const auto of_rank = [&](std::uint64_t rank) {
    if (count > most_held) return number_of_rank(pass, rank, most_held);
    std::ranges::nth_element(held, held.begin() + static_cast<std::ptrdiff_t>(rank));
    return held[rank];
  };
  const double upper = of_rank(count / 2);
  return count % 2 == 1 ? upper : std::midpoint(of_rank(count / 2 - 1), upper);
}

}  // namespace basisfit
