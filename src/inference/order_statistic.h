#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace basisfit {

/// Goes through some numbers, none of them negative, and shows them to its argument a run at a
/// time.
using NumberPass = std::function<void(const std::function<void(std::span<const double>)>&)>;

/// The number that a share of them lies below: exactly the median at ½. It holds no more than
/// `most_held` at once, and more take a few more passes.
double quantile_of(const NumberPass& pass, double share, std::size_t most_held = 1 << 21);

}  // namespace basisfit
