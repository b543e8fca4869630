#include "inference/order_statistic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <deque>
#include <numeric>
#include <vector>

namespace basisfit {
namespace {

using Ranks = std::array<std::uint64_t, 2>;

/// The mean of the numbers at two ranks, from 0, which are equal or neighbours. Such numbers sort
/// as their bits do. So each pass counts them by 16 more bits and keeps to the bin that holds the
/// ranks, until its `count` numbers can be held.
double mean_at(const NumberPass& pass, Ranks ranks, std::uint64_t count, std::size_t most_held,
               std::uint64_t prefix = 0, int shift = 48) {
  if (shift < 0) return std::bit_cast<double>(prefix);
  std::vector<std::uint64_t> counts(count > most_held ? 1 << 16 : 0);
  std::vector<double> held;
  pass([&](std::span<const double> numbers) {
    for (const double number : numbers) {
      const std::uint64_t bits = std::bit_cast<std::uint64_t>(number) >> shift;
      if (bits >> 16 != prefix) continue;
      if (counts.empty()) {
        held.push_back(number);
      } else {
        ++counts[bits & 0xFFFF];
      }
    }
  });
  if (counts.empty()) {
    const auto upper = held.begin() + static_cast<std::ptrdiff_t>(ranks[1]);
    std::ranges::nth_element(held, upper);
    return ranks[0] == ranks[1] ? *upper
                                : std::midpoint(*std::max_element(held.begin(), upper), *upper);
  }
  Ranks bins{};
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    while (ranks[k] >= counts[bins[k]]) ranks[k] -= counts[bins[k]++];
  }
  const auto within = [&](std::uint64_t bin, Ranks own) {
    return mean_at(pass, own, counts[bin], most_held, prefix << 16 | bin, shift - 16);
  };
  if (bins[0] == bins[1]) return within(bins[0], ranks);
  return std::midpoint(within(bins[0], {ranks[0], ranks[0]}),
                       within(bins[1], {ranks[1], ranks[1]}));
}

}  // namespace

double quantile_of(const NumberPass& pass, double share, std::size_t most_held) {
  std::deque<std::vector<double>> held;
  std::uint64_t count = 0;
  pass([&](std::span<const double> numbers) {
    count += numbers.size();
    if (count <= most_held) held.emplace_back(numbers.begin(), numbers.end());
  });
  const NumberPass over_held = [&](const auto& show) { std::ranges::for_each(held, show); };
  const double rank = share * static_cast<double>(count - 1);
  const Ranks middle{static_cast<std::uint64_t>(rank), static_cast<std::uint64_t>(std::ceil(rank))};
  return count > most_held
             ? mean_at(pass, middle, count, most_held)
             : mean_at(over_held, middle, count, std::min<std::size_t>(most_held, 1 << 16));
}

}  // namespace basisfit
