#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace basisfit {

/// Goes through some numbers, none of them negative, and shows them to its argument a run at a
/// time.
using NumberPass = std::function<void(const std::function<void(std::span<const double>)>&)>;

/// Their exact median, holding no more than `most_held` at once. More take a few more passes.
double median_of(const NumberPass& pass, std::size_t most_held = 1 << 21);

}  // namespace basisfit
