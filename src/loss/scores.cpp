#include <bit>
#include <cstdint>
#include <numbers>
#include "loss/loss.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// e^x, in arithmetic that takes several numbers at once: x = k·ln 2 + r, and Taylor's series in r.
[[gnu::always_inline]] inline double quick_exp(double x) {
  constexpr double kRounder = 0x1.8p52, kLn2High = 0x1.62e42fee00000p-1,
                   kLn2Low = 0x1.a39ef35793c76p-33;
  const double shifted = x * std::numbers::log2e + kRounder, k = shifted - kRounder;
  const double r = (x - k * kLn2High) - k * kLn2Low, square = r * r;
  double even = 1.0 / 479'001'600, odd = 1.0 / 6'227'020'800;
  for (const double factorial : {3'628'800.0, 40'320.0, 720.0, 24.0, 2.0})
    even = even * square + 1 / factorial;
  for (const double factorial : {39'916'800.0, 362'880.0, 5040.0, 120.0, 6.0, 1.0})
    odd = odd * square + 1 / factorial;
  return (1 + (odd * r + even * square)) *
         std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
}

BASISFIT_VECTORIZED void subtract_means(Link link, std::span<double> etas,
                                        const double* __restrict targets) {
  double* __restrict values = etas.data();
  for (double& eta : etas) eta = eta < -kLargestExponent ? -kLargestExponent : eta;
  for (double& eta : etas) eta = eta > kLargestExponent ? kLargestExponent : eta;
  if (link == Link::log) {
    for (std::size_t i = 0; i < etas.size(); ++i) values[i] = targets[i] - quick_exp(values[i]);
  } else {
    for (std::size_t i = 0; i < etas.size(); ++i)
      values[i] = targets[i] - 1 / (1 + quick_exp(-values[i]));
  }
}

}  // namespace

void turn_into_scores(const Loss& loss, std::span<double> etas, const double* targets) {
  if (loss.family->is_canonical) return subtract_means(loss.link(), etas, targets);
  for (double& eta : etas) {
    const WorkingRow row = loss.working_row({*targets++, eta});
    eta = row.weight * (row.target - eta);
  }
}

}  // namespace basisfit
