#include "basis/kinds/exponentials.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

#include "support/vectorized.h"

namespace basisfit {

// eˣ = 2ᵏ·eʳ, where k is the whole number nearest to x / ln 2, and eʳ comes from its series.
BASISFIT_VECTORIZED void exponentiate(std::span<double> values) {
  // Adding this rounds to a whole number, and leaves that in the low bits.
  constexpr double kRounder = 0x1.8p52;
  // ln 2 in two parts, the first so short that k times it is exact.
  constexpr double kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;
  static constexpr auto kInverseFactorials = [] {
    std::array<double, 14> inverses{1};
    double factorial = 1;
    for (std::size_t n = 1; n < inverses.size(); ++n)
      inverses[n] = 1 / (factorial *= static_cast<double>(n));
    return inverses;
  }();
  // In short loops, whose rounds the processor overlaps. In one long loop it would mostly wait.
  constexpr std::size_t kAtOnce = 128;
  std::array<double, kAtOnce> rests, powers;
  for (std::size_t first = 0; first < values.size(); first += kAtOnce) {
    double* const some = values.data() + first;
    const std::size_t count = std::min(kAtOnce, values.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const double x = some[i];
      const double rounded = x * std::numbers::log2e + kRounder;
      const double k = rounded - kRounder;
      const std::uint64_t kept = x >= kLeastExponent ? ~std::uint64_t{0} : 0;
      const double r = (x - k * kLn2High) - k * kLn2Low;
      rests[i] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(r) & kept);
      powers[i] = std::bit_cast<double>(
          ((std::bit_cast<std::uint64_t>(rounded) << 52) + std::bit_cast<std::uint64_t>(1.0)) &
          kept);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double r = rests[i], square = r * r;
      // The even and the odd powers are summed side by side, so that neither waits for the other.
      double even = kInverseFactorials[12], odd = kInverseFactorials[13];
#pragma GCC unroll 5
      for (std::size_t n = 10; n > 0; n -= 2) {
        even = even * square + kInverseFactorials[n];
        odd = odd * square + kInverseFactorials[n + 1];
      }
      some[i] = even + r * odd;
    }
    for (std::size_t i = 0; i < count; ++i)
      some[i] = (1 + (rests[i] + rests[i] * rests[i] * some[i])) * powers[i];
  }
}

}  // namespace basisfit
