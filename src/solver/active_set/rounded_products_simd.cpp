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

RoundedProducts::Rounding round_coarsely(const double* values, double factor, std::size_t count,
                                         void* column) {
  auto* __restrict const rounded = static_cast<std::int8_t*>(column);
  // The bits of positive floats are in the order of their values.
  std::int32_t bits = 0;
  for (std::size_t i = 0; i < count; ++i)
    bits = std::max(bits, std::bit_cast<std::int32_t>(float(values[i] * factor)) & INT32_MAX);
  if (bits == 0) bits = std::bit_cast<std::int32_t>(1.0F);
  const float step = std::bit_cast<float>(bits) / RoundedProducts::kLargestCoarse;

  // Each value is first cut to a whole number of parts of a step, which loses less than one part.
  constexpr int kPartBits = 6, kParts = 1 << kPartBits;
  const double scale = kParts / double{step};
  std::int32_t squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto parts = static_cast<std::int16_t>(values[i] * factor * scale);
    const auto nearest = static_cast<std::int16_t>((parts + kParts / 2) >> kPartBits);
    const auto rest = static_cast<std::int16_t>(parts - nearest * kParts);
    rounded[i] = static_cast<std::int8_t>(nearest);
    squares += rest * rest;
  }
  return {step, float(1.001 * (std::sqrt(squares) + std::sqrt(count)) / scale)};
}

// Towards 0, so that the column does not grow.
RoundedProducts::Rounding round_finely(const double* values, double factor, std::size_t count,
                                       void* column) {
  constexpr float kStep = 1.0F / RoundedProducts::kFineLength;
  auto* const rounded = static_cast<std::int16_t*>(column);
  for (std::size_t i = 0; i < count; ++i)
    rounded[i] = static_cast<std::int16_t>(values[i] * factor * (1 / double{kStep}));
  return {kStep, float(1.001 * std::sqrt(count) * kStep)};
}

template <class Integer>
std::int32_t rounded_product(const void* column, const std::int16_t* other, std::size_t count) {
  const auto* const values = static_cast<const Integer*>(column);
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += std::int16_t{values[i]} * other[i];
  return sum;
}

template <class Integer>
RoundedProducts::Group group_products(const void* column, const std::int16_t* group,
                                      std::size_t count) {
  const auto* const values = static_cast<const Integer*>(column);
  RoundedProducts::Group sums{};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] += std::int16_t{values[i]} * group[k * count + i];
  }
  return sums;
}

RoundedProducts loops_for(Precision precision) {
  if (precision == Precision::coarse)
    return {round_coarsely, rounded_product<std::int8_t>, group_products<std::int8_t>};
  return {round_finely, rounded_product<std::int16_t>, group_products<std::int16_t>};
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

RoundedProducts rounded_products(Precision precision) {
  return BASISFIT_DISPATCH(loops_for)(precision);
}

}  // namespace basisfit
#endif
