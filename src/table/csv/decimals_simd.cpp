// Each 64-bit lane works on one cell. The cell is loaded from its end, as two or three words of
// eight characters. Its mark is taken out, the digits of each word are joined into a number, and
// the integer that those form is divided by a power of ten: 12.345 is 12345 / 1000.

#include <algorithm>
#include <array>
#include <limits>

#include "support/simd.h"
#include "table/csv/decimals.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/csv/decimals_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {

constexpr double kDeclined = std::numeric_limits<double>::quiet_NaN();

#if HWY_TARGET == HWY_SCALAR

void convert_cells(const char* /*chunk*/, const std::uint32_t* /*bounds*/, std::size_t count,
                   char /*decimal*/, double* values) {
  std::fill_n(values, count, kDeclined);
}

#else

namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Where the width of a vector is not known when compiling, as under SVE, two lanes are sure.
constexpr hn::CappedTag<std::int64_t, HWY_ARCH_X86 ? CellIndex::kMostLanes : 2> kInts;
constexpr hn::RebindToUnsigned<decltype(kInts)> kWords;
constexpr hn::RebindToFloat<decltype(kInts)> kReals;
constexpr hn::Repartition<std::int8_t, decltype(kInts)> kChars;
constexpr hn::Repartition<std::uint8_t, decltype(kInts)> kBytes;
using Ints = hn::Vec<decltype(kInts)>;
using Reals = hn::Vec<decltype(kReals)>;
using Chars = hn::Vec<decltype(kChars)>;

/// These are all the powers of ten that a double holds exactly.
constexpr std::array kPowersOfTen{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
constexpr int kMostPlaces = kPowersOfTen.size() - 1;

/// The sixteen characters before every second offset, one block after another.
template <class Tag>
HWY_INLINE hn::Vec<Tag> blocks_before(Tag tag, const char* chunk, const std::uint32_t* ends) {
  if constexpr (hn::MaxLanes(Tag()) == 16) {
    return hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(chunk + *ends) - 16);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, blocks_before(half, chunk, ends + hn::MaxLanes(Tag()) / 16),
                       blocks_before(half, chunk, ends));
  }
}

/// The last eight characters before each offset, and the eight before those. Plain loads and a
/// shuffle are several times as fast as a gather.
HWY_INLINE void load_words(const char* chunk, const std::uint32_t* ends, Chars* words) {
  const Ints even = hn::BitCast(kInts, blocks_before(kChars, chunk, ends));
  const Ints odd = hn::BitCast(kInts, blocks_before(kChars, chunk, ends + 1));
  words[0] = hn::BitCast(kChars, hn::InterleaveUpper(kInts, even, odd));
  words[1] = hn::BitCast(kChars, hn::InterleaveLower(kInts, even, odd));
}

/// Copies the lowest byte of each lane to its other seven.
HWY_INLINE Chars in_every_byte(Ints lanes) {
  alignas(16) constexpr std::int8_t kLowest[16] = {0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8};
  return hn::TableLookupBytes(hn::BitCast(kChars, lanes), hn::LoadDup128(kChars, kLowest));
}

/// For each character of a cell's last word, or the one before that and so on, how many follow it.
HWY_INLINE Chars places_in(int word) {
  return hn::BitCast(kChars, hn::Set(kInts, 0x0001020304050607 + word * 0x0808080808080808));
}

/// The number that eight digits form.
/// Neighbours join as 10·a + b, then 100·a + b, then 10000·a + b.
HWY_INLINE Reals joined(Chars digits) {
  const hn::Repartition<std::uint16_t, decltype(kInts)> pairs;
  const hn::Repartition<std::uint32_t, decltype(kInts)> fours;
  const auto by_two =
      hn::ShiftRight<8>(hn::Mul(hn::BitCast(pairs, digits), hn::Set(pairs, 10 << 8 | 1)));
  const auto by_four =
      hn::ShiftRight<16>(hn::Mul(hn::BitCast(fours, by_two), hn::Set(fours, 100 << 16 | 1)));
  const auto by_eight = hn::Add(hn::MulEven(by_four, hn::Set(fours, 10'000)),
                                hn::ShiftRight<32>(hn::BitCast(kWords, by_four)));
  // As the low bits of 2⁵², an integer is a double without a conversion.
  const Reals offset = hn::Set(kReals, 0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(kReals, by_eight), offset), offset);
}

/// The nearest double to (10¹⁶·top + 10⁸·middle + bottom) / power, though a double need not hold
/// that integer. The remainder of a first quotient is exact, and gives a correction that is good to
/// 50 bits. If the sum rounds alike with a slightly larger and a slightly smaller one, it is right.
HWY_INLINE Reals long_quotient(Reals top, Reals middle, Reals bottom, Reals power) {
  constexpr double kLargestExactTop = 1 << 15;
  const Reals a = hn::Mul(top, hn::Set(kReals, 1e16));
  const Reals b = hn::Mul(middle, hn::Set(kReals, 1e8));
  const Reals rounded = hn::Add(hn::Add(a, b), bottom);
  const Reals lost = hn::Add(hn::Add(hn::Sub(a, rounded), b), bottom);
  const Reals quotient = hn::Div(rounded, power);
  const Reals correction = hn::Div(hn::Add(hn::NegMulAdd(quotient, power, rounded), lost), power);
  const Reals larger = hn::MulAdd(correction, hn::Set(kReals, 1 + 0x1p-40), quotient);
  const Reals smaller = hn::MulAdd(correction, hn::Set(kReals, 1 - 0x1p-40), quotient);
  const auto is_sure =
      hn::And(hn::Eq(larger, smaller), hn::Lt(top, hn::Set(kReals, kLargestExactTop)));
  return hn::IfThenElse(is_sure, larger, hn::Set(kReals, kDeclined));
}

/// The values of the last `lengths` characters of `text`, if they are digits with at most one mark
/// and a minus in front, and fit in `Words` words.
template <int Words>
HWY_INLINE Reals decimals(const Chars* text, Ints lengths, char decimal) {
  // A mark counts as 32 plus the places after it, so their sum also tells if there are none or two.
  constexpr int kMark = 32;
  const Chars first_place = in_every_byte(hn::Sub(lengths, hn::Set(kInts, 1)));
  Chars digits[Words + 1];
  Chars marks = hn::Zero(kChars), signs = hn::Zero(kChars);
  for (int word = 0; word < Words; ++word) {
    const auto is_sign =
        hn::And(hn::Eq(places_in(word), first_place), hn::Eq(text[word], hn::Set(kChars, '-')));
    signs = hn::Or(signs, hn::VecFromMask(kChars, is_sign));
    digits[word] = hn::IfThenZeroElse(hn::Or(hn::Gt(places_in(word), first_place), is_sign),
                                      hn::Sub(text[word], hn::Set(kChars, '0')));
    const auto is_mark = hn::Eq(digits[word], hn::Set(kChars, std::int8_t(decimal - '0')));
    marks = hn::Add(marks,
                    hn::IfThenElseZero(is_mark, hn::Add(places_in(word), hn::Set(kChars, kMark))));
  }
  const auto is_positive = hn::Eq(hn::BitCast(kInts, signs), hn::Zero(kInts));
  digits[Words] = hn::Zero(kChars);
  const Ints mark = hn::BitCast(kInts, hn::SumsOf8(hn::BitCast(kBytes, marks)));
  const auto has_mark = hn::Gt(mark, hn::Zero(kInts));
  const Ints places = hn::IfThenElseZero(has_mark, hn::Sub(mark, hn::Set(kInts, kMark)));

  // The digits before the mark move up by one, over it.
  const Chars staying = in_every_byte(hn::IfThenElse(has_mark, places, lengths));
  auto excess = hn::Zero(kBytes);
  Reals parts[Words];
  for (int word = 0; word < Words; ++word) {
    const auto moved = hn::Or(hn::ShiftLeft<8>(hn::BitCast(kWords, digits[word])),
                              hn::ShiftRight<56>(hn::BitCast(kWords, digits[word + 1])));
    const Chars closed =
        hn::IfThenElse(hn::Lt(places_in(word), staying), digits[word], hn::BitCast(kChars, moved));
    excess = hn::Or(excess, hn::SaturatedSub(hn::BitCast(kBytes, closed), hn::Set(kBytes, 9)));
    parts[word] = joined(closed);
  }
  const Ints one = hn::Set(kInts, 1);
  const auto has_digit = hn::Gt(
      lengths, hn::Add(hn::IfThenElseZero(has_mark, one), hn::IfThenZeroElse(is_positive, one)));
  const auto fits = hn::And(hn::Lt(lengths, hn::Set(kInts, 8 * Words + 1)),
                            hn::Lt(places, hn::Set(kInts, kMostPlaces + 1)));
  const auto is_valid =
      hn::And(hn::And(has_digit, fits), hn::Eq(hn::BitCast(kInts, excess), hn::Zero(kInts)));

  const Reals power =
      hn::GatherIndex(kReals, kPowersOfTen.data(), hn::IfThenElseZero(is_valid, places));
  Reals values;
  if constexpr (Words == 3) {
    values = long_quotient(parts[2], parts[1], parts[0], power);
  } else {
    // Beside a mark there are at most 15 digits, so only the quotient is rounded. Without one, only
    // the sum is.
    values = hn::Div(hn::MulAdd(parts[1], hn::Set(kReals, 1e8), parts[0]), power);
  }
  values = hn::IfThenElse(hn::RebindMask(kReals, is_positive), values, hn::Neg(values));
  return hn::IfThenElse(hn::RebindMask(kReals, is_valid), values, hn::Set(kReals, kDeclined));
}

HWY_INLINE Ints offsets_at(const std::uint32_t* bounds) {
  return hn::BitCast(
      kInts,
      hn::PromoteTo(kWords, hn::LoadU(hn::Rebind<std::uint32_t, decltype(kWords)>(), bounds)));
}

/// The values of as many cells as there are lanes.
HWY_INLINE Reals cell_values(const char* chunk, const std::uint32_t* bounds, char decimal) {
  const std::uint32_t* ends = bounds + 1;
  Ints lengths = hn::Sub(hn::Sub(offsets_at(ends), offsets_at(bounds)), hn::Set(kInts, 1));
  Chars text[4];
  load_words(chunk, ends, text);
  std::array<std::uint32_t, CellIndex::kMostLanes> inner_ends;
  const auto is_quoted = hn::RebindMask(
      kInts, hn::Eq(hn::ShiftRight<56>(hn::BitCast(kWords, text[0])), hn::Set(kWords, '"')));
  if (!hn::AllFalse(kInts, is_quoted)) {
    for (std::size_t i = 0; i < hn::Lanes(kInts); ++i)
      inner_ends[i] = ends[i] - (chunk[ends[i] - 1] == '"' ? 1 : 0);
    ends = inner_ends.data();
    lengths = hn::Sub(lengths, hn::IfThenElseZero(is_quoted, hn::Set(kInts, 2)));
    load_words(chunk, ends, text);
  }
  // A long cell's remainder is exact only with a fused multiply-add.
  if (!HWY_NATIVE_FMA || hn::AllFalse(kInts, hn::Gt(lengths, hn::Set(kInts, 16))))
    return decimals<2>(text, lengths, decimal);
  load_words(chunk - 16, ends, text + 2);
  return decimals<3>(text, lengths, decimal);
}

}  // namespace

/// Works in whole vectors, and so past `count`.
void convert_cells(const char* chunk, const std::uint32_t* bounds, std::size_t count, char decimal,
                   double* values) {
  constexpr std::uint32_t kLookBack = 33;
  for (std::size_t i = 0; i < count; i += hn::Lanes(kInts)) {
    const bool has_room = bounds[i] + 1 >= kLookBack;
    hn::StoreU(has_room ? cell_values(chunk, bounds + i, decimal) : hn::Set(kReals, kDeclined),
               kReals, values + i);
  }
}

#endif

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

void DecimalReader::convert(const char* chunk, const std::uint32_t* first, std::size_t count,
                            char decimal) {
  constexpr std::size_t kCellsAhead = 1024;
  if (reads_ahead_)
    count = std::max(count, std::min<std::size_t>(kCellsAhead, index_.last_bound() - first));
  if (values_.size() < count + CellIndex::kMostLanes) values_.resize(count + CellIndex::kMostLanes);
  BASISFIT_DISPATCH(convert_cells)(chunk, first, count, decimal, values_.data());
  first_ = first;
  last_ = first + count;
  decimal_ = decimal;
}

}  // namespace basisfit
#endif
