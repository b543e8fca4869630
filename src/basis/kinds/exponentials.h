#pragma once

#include <span>

#include "basis/code.h"

namespace basisfit {

/// Bases are cut to 0 below e^−69 ≈ 1e-30. Products of smaller values would underflow, which
/// makes the matrix routines many times slower.
constexpr double kLeastExponent = -69;

/// Replaces each x ≤ 0 by eˣ, to within one unit in the last place, or by 0 below that cut. It uses
/// vector instructions, and gives the same bits with any of them.
void exponentiate(std::span<double> values);

/// The same for one x.
inline Code exponential(const Code& x) {
  return Code::by_value(x, {kLeastExponent}, {0, Code::of("exp", {x})});
}

}  // namespace basisfit
