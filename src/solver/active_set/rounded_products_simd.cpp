#include "solver/active_set/rounded_products.h"

#include "support/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/active_set/rounded_products_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The compiler vectorizes these loops by itself.
HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {

void round_unit_vector(const double* values, double inverse_norm, std::size_t count,
                       std::int16_t* rounded) {
  for (std::size_t i = 0; i < count; ++i)
    rounded[i] = static_cast<std::int16_t>(values[i] * inverse_norm * RoundedProducts::kLength);
}

std::int32_t rounded_product(const std::int16_t* left, const std::int16_t* right,
                             std::size_t count) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += left[i] * right[i];
  return sum;
}

RoundedProducts::Group group_products(const std::int16_t* column, const std::int16_t* group,
                                      std::size_t count) {
  RoundedProducts::Group sums{};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += column[i] * group[k * count + i];
  }
  return sums;
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

RoundedProducts rounded_products() {
  return {BASISFIT_DISPATCH(round_unit_vector), BASISFIT_DISPATCH(rounded_product),
          BASISFIT_DISPATCH(group_products)};
}

}  // namespace basisfit
#endif
