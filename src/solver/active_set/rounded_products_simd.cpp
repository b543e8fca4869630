#include "solver/active_set/rounded_products.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/active_set/rounded_products_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The compiler vectorizes these loops by itself, as all that they sum or compare are integers.
HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {

RoundedProducts::Rounding round_column(const double* values, double factor, std::size_t count,
                                       std::int8_t* rounded) {
  // The bits of positive floats are in the order of their values.
  std::int32_t bits = 0;
  for (std::size_t i = 0; i < count; ++i)
    bits = std::max(bits, std::bit_cast<std::int32_t>(float(values[i] * factor)) & INT32_MAX);
  if (bits == 0) bits = std::bit_cast<std::int32_t>(1.0F);
  const float step = std::bit_cast<float>(bits) / RoundedProducts::kLargestInColumn;

  // Each value is first cut to a whole number of fine steps, which loses less than one of those.
  constexpr int kFineBits = 6, kFine = 1 << kFineBits;
  const double scale = kFine / double{step};
  std::int32_t squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto fine = static_cast<std::int16_t>(values[i] * factor * scale);
    const auto nearest = static_cast<std::int16_t>((fine + kFine / 2) >> kFineBits);
    const auto rest = static_cast<std::int16_t>(fine - nearest * kFine);
    rounded[i] = static_cast<std::int8_t>(nearest);
    squares += rest * rest;
  }
  return {step, float(1.001 * (std::sqrt(squares) + std::sqrt(count)) / scale)};
}

std::int32_t rounded_product(const std::int8_t* column, const std::int16_t* other,
                             std::size_t count) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += std::int16_t{column[i]} * other[i];
  return sum;
}

RoundedProducts::Group group_products(const std::int8_t* column, const std::int16_t* group,
                                      std::size_t count) {
  RoundedProducts::Group sums{};
  for (std::size_t i = 0; i < count; ++i) {
    const std::int16_t value = column[i];
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += value * group[k * count + i];
  }
  return sums;
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

RoundedProducts rounded_products() {
  return {BASISFIT_DISPATCH(round_column), BASISFIT_DISPATCH(rounded_product),
          BASISFIT_DISPATCH(group_products)};
}

}  // namespace basisfit
#endif
