#include "table/csv/decimals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/csv/decimals_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {
namespace {

constexpr double kDeclined = std::numeric_limits<double>::quiet_NaN();

#if HWY_TARGET == HWY_SCALAR

double unsigned_decimal(const char* /*end*/, std::size_t /*length*/, char /*decimal*/) {
  return kDeclined;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kWidth = 16;

/// These are all the powers of ten that a double holds exactly.
constexpr std::array kPowersOfTen{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// The 16 bytes from place n are a mask of the last n.
constexpr std::uint8_t kLastBytes[2 * kWidth] = {
    0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};

/// Row p moves the bytes before place p up by one, over the mark. The last row moves nothing.
struct MarkRemovals {
  alignas(kWidth) std::uint8_t rows[kWidth + 1][kWidth] = {};
};
constexpr MarkRemovals kMarkRemovals = [] {
  MarkRemovals table;
  for (std::size_t mark = 0; mark <= kWidth; ++mark) {
    for (std::size_t i = 0; i < kWidth; ++i) {
      // Index −1 has its top bit set, which gives a zero.
      table.rows[mark][i] = std::uint8_t(mark < kWidth && i <= mark ? i - 1 : i);
    }
  }
  return table;
}();

/// 12.345 is the integer 12345, with 3 places.
struct Digits {
  std::int64_t integer;
  std::size_t places;
  bool has_mark;
  bool is_valid;
};

/// Reads the `length` ≤ 16 bytes before `end`. All 16 before it must be readable.
HWY_INLINE Digits read_digits(const char* end, std::size_t length, char decimal) {
  const hn::FixedTag<std::uint8_t, kWidth> bytes;
  const hn::Repartition<std::uint16_t, decltype(bytes)> pairs;
  const hn::Repartition<std::uint32_t, decltype(bytes)> fours;
  const hn::Repartition<std::uint64_t, decltype(bytes)> eights;

  const auto text = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(end) - kWidth);
  auto digits = hn::And(hn::Sub(text, hn::Set(bytes, '0')), hn::LoadU(bytes, kLastBytes + length));
  std::uint64_t marks = 0;
  hn::StoreMaskBits(bytes, hn::Eq(digits, hn::Set(bytes, std::uint8_t(decimal - '0'))),
                    reinterpret_cast<std::uint8_t*>(&marks));
  const std::size_t mark = hwy::Num0BitsBelowLS1Bit_Nonzero64(marks | 1U << kWidth);
  digits = hn::TableLookupBytesOr0(digits, hn::Load(bytes, kMarkRemovals.rows[mark]));
  const bool is_valid = hn::AllTrue(bytes, hn::Eq(digits, hn::Min(digits, hn::Set(bytes, 9))));

  // Neighbours join, as 10·a + b, then 100·a + b, then 10000·a + b. The first is the lower half of
  // a lane.
  const auto by_two =
      hn::ShiftRight<8>(hn::Mul(hn::BitCast(pairs, digits), hn::Set(pairs, 10 << 8 | 1)));
  const auto by_four =
      hn::ShiftRight<16>(hn::Mul(hn::BitCast(fours, by_two), hn::Set(fours, 100 << 16 | 1)));
  const auto by_eight = hn::Add(hn::MulEven(by_four, hn::Set(fours, 10'000)),
                                hn::ShiftRight<32>(hn::BitCast(eights, by_four)));
  const std::uint64_t integer =
      hn::GetLane(by_eight) * 100'000'000 + hn::GetLane(hn::Shuffle01(by_eight));
  return {std::int64_t(integer), marks == 0 ? 0 : kWidth - 1 - mark, marks != 0, is_valid};
}

/// The nearest double to integer / power, for an integer that a double need not hold.
/// The remainder of a first quotient is exact, and gives a correction that is good to 50 bits. If
/// the sum rounds alike with a slightly larger and a slightly smaller correction, it is right.
HWY_INLINE double long_quotient(std::int64_t integer, double power) {
  if (!HWY_NATIVE_FMA) return kDeclined;
  const auto high = double(integer);
  const auto low = double(integer - std::int64_t(high));
  const double quotient = high / power;
  const double correction = (std::fma(-quotient, power, high) + low) / power;
  const double value = quotient + correction * (1 + 0x1p-40);
  return value == quotient + correction * (1 - 0x1p-40) ? value : kDeclined;
}

/// The 32 bytes before `end` must be readable.
HWY_INLINE double unsigned_decimal(const char* end, std::size_t length, char decimal) {
  if (length <= kWidth) {
    // Beside a mark there are at most 15 digits, so both numbers are exact and only the quotient
    // is rounded. Without one, only the integer is.
    const Digits digits = read_digits(end, length, decimal);
    if (!digits.is_valid || length <= std::size_t{digits.has_mark}) return kDeclined;
    return double(digits.integer) / kPowersOfTen[digits.places];
  }
  if (length > 2 * kWidth) return kDeclined;
  const Digits head = read_digits(end - kWidth, length - kWidth, decimal);
  const Digits tail = read_digits(end, kWidth, decimal);
  const std::size_t places = head.has_mark ? head.places + kWidth : tail.places;
  const bool fits_63_bits = head.integer < (tail.has_mark ? 9000 : 900);
  if (!head.is_valid || !tail.is_valid || (head.has_mark && tail.has_mark) || !fits_63_bits ||
      places >= kPowersOfTen.size()) {
    return kDeclined;
  }
  const std::int64_t scale = tail.has_mark ? 1'000'000'000'000'000 : 10'000'000'000'000'000;
  return long_quotient(head.integer * scale + tail.integer, kPowersOfTen[places]);
}

#endif

}  // namespace

bool read_run(const char* chunk, const std::uint32_t* bounds, char decimal, double* values,
              std::size_t count) {
  constexpr std::uint32_t kLookBack = 33;
  bool has_nan = false;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t begin = bounds[i] + 1;
    std::uint32_t end = bounds[i + 1];
    double size = kDeclined;
    std::uint64_t negative = 0;
    if (HWY_LIKELY(end >= kLookBack && begin != end)) {
      const char* first = chunk + begin;
      if (HWY_UNLIKELY(*first == '"')) {
        ++first;
        --end;
      }
      // The sign cannot be predicted, so it is applied without a branch.
      negative = *first == '-' ? 1 : 0;
      size = unsigned_decimal(chunk + end, chunk + end - first - negative, decimal);
    }
    has_nan |= std::isnan(size);
    values[i] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63);
  }
  return !has_nan;
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

bool read_decimals(const IndexedRecord& record, std::size_t column, char decimal,
                   std::span<double> values) {
  return BASISFIT_DISPATCH(read_run)(record.chunk, record.bounds + column, decimal, values.data(),
                                     values.size());
}

}  // namespace basisfit
#endif
