#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace basisfit {

/// Holds the square of any double, so sums of squares neither overflow nor vanish.
using Wide = long double;

/// 34 digits and the range of Wide, in software: for a few numbers, not for every row.
#ifdef __SIZEOF_FLOAT128__
__extension__ using Quad = __float128;
#else
using Quad = long double;
#endif

template <class Number>
Number magnitude(Number x) {
  return x < 0 ? -x : x;
}

/// The unevaluated sum high + low: about 32 digits, fast enough for every row.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  static DoubleDouble from(Quad x) {
    const auto high = static_cast<double>(x);
    return {high, static_cast<double>(x - high)};
  }
  [[nodiscard]] Quad quad() const { return static_cast<Quad>(high) + low; }
};

/// a + b without rounding (Knuth).
inline DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double part_of_b = sum - a;
  return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

inline DoubleDouble operator-(DoubleDouble a, DoubleDouble b) {
  return a + DoubleDouble{-b.high, -b.low};
}

inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.high * b.high;
  return {product, std::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high)};
}

/// The nearest double that is positive and finite.
inline double representable(Wide value) {
  using Limits = std::numeric_limits<double>;
  return static_cast<double>(std::clamp<Wide>(value, Limits::min(), Limits::max()));
}

}  // namespace basisfit
