// Each 64-bit lane works on one cell. The cell is loaded from its end, as two or three words of
// eight characters. Its mark is taken out, the digits of each word are joined into a number, and
// the integer that those form is divided by a power of ten: 12.345 is 12345 / 1000.

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "support/simd.h"
#include "table/csv/cell_index.h"
#include "table/csv/decimals.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/csv/decimals_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {

constexpr double kDeclined = std::numeric_limits<double>::quiet_NaN();

#if HWY_TARGET == HWY_SCALAR

void convert_cells(const CellPlaces& cells, char /*decimal*/, double* values) {
  std::fill_n(values, cells.count, kDeclined);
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
constexpr std::size_t kLanes = hn::MaxLanes(kInts), kCellsAtOnce = 128;
using Ints = hn::Vec<decltype(kInts)>;
using Reals = hn::Vec<decltype(kReals)>;
using Chars = hn::Vec<decltype(kChars)>;

/// These are all the powers of ten that a double holds exactly.
constexpr std::array kPowersOfTen{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
constexpr int kMostPlaces = kPowersOfTen.size() - 1;

/// Plain loads are faster than a gather, here and below.
template <class Tag>
HWY_INLINE hn::Vec<Tag> powers_of_ten(Tag tag, const std::int64_t* exponents) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::InterleaveLower(tag, hn::Set(tag, kPowersOfTen[exponents[0]]),
                               hn::Set(tag, kPowersOfTen[exponents[1]]));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, powers_of_ten(half, exponents + hn::MaxLanes(half)),
                       powers_of_ten(half, exponents));
  }
}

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

/// The last eight characters before each offset, and the eight before those.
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

HWY_INLINE Ints offsets_at(const std::uint32_t* offsets) {
  return hn::BitCast(
      kInts,
      hn::PromoteTo(kWords, hn::LoadU(hn::Rebind<std::uint32_t, decltype(kWords)>(), offsets)));
}

/// Most numbers have at most eight digits, which fit one word. False if some cell is longer or
/// quoted. It takes three short loops, because the processor overlaps many rounds of a short loop,
/// and waits for each result in a long one.
HWY_INLINE bool convert_short_cells(const CellPlaces& cells, char decimal, double* values) {
  const auto as_words = [](auto vector) { return hn::BitCast(kWords, vector); };
  // A mask is −1 as a number.
  const auto as_number = [](auto mask) {
    return hn::BitCast(kInts, hn::VecFromMask(kWords, mask));
  };
  // The bits of a word that lie before its last `count` bytes.
  const auto bits_before = [&](Ints count) {
    return hn::And(as_words(hn::ShiftLeft<3>(hn::Neg(count))), hn::Set(kWords, 63));
  };
  const auto zero = hn::Zero(kWords), ones = hn::Not(zero);
  HWY_ALIGN std::uint64_t words[kCellsAtOnce], moved[kCellsAtOnce], marks[kCellsAtOnce];
  HWY_ALIGN std::int64_t sizes[kCellsAtOnce], signs[kCellsAtOnce], places[kCellsAtOnce];
  const CellPlaces own = cells;  // No store can change a copy.

  auto is_unfit = hn::FirstN(kInts, 0);
  for (std::size_t i = 0; i < own.count; i += kLanes) {
    Chars text[2];
    load_words(own.chunk, own.ends + i, text);

    const auto last = as_words(text[0]), earlier = as_words(text[1]);
    const Ints length = hn::Add(offsets_at(own.ends + i), hn::Not(offsets_at(own.before + i)));
    const auto is_over_a_word = hn::RebindMask(kWords, hn::Gt(length, hn::Set(kInts, 8)));
    const auto start = bits_before(length);
    const auto first =
        hn::And(hn::IfThenElse(is_over_a_word, earlier, last) >> start, hn::Set(kWords, 0xff));
    const Ints minus = as_number(hn::Eq(first, hn::Set(kWords, '-'))),
               size = hn::Add(length, minus);
    if (!hn::AllFalse(kInts, hn::Or(hn::Gt(size, hn::Set(kInts, 9)),
                                    hn::RebindMask(kInts, hn::Eq(first, hn::Set(kWords, '"'))))))
      return false;
    const auto is_mark = hn::VecFromMask(kChars, hn::Eq(text[0], hn::Set(kChars, decimal)));
    hn::Store(
        hn::And(as_words(is_mark), hn::Or(ones << start, hn::VecFromMask(kWords, is_over_a_word))),
        kWords, marks + i);
    hn::Store(last, kWords, words + i);
    hn::Store(hn::Or(hn::ShiftLeft<8>(last), hn::ShiftRight<56>(earlier)), kWords, moved + i);
    hn::Store(size, kInts, sizes + i);
    hn::Store(hn::ShiftLeft<63>(minus), kInts, signs + i);
  }

  // The bytes up to the first mark move on by one, over it.
  for (std::size_t i = 0; i < own.count; i += kLanes) {
    const auto mark = hn::And(hn::Load(kWords, marks + i), hn::Set(kWords, 0x8080808080808080));
    const auto lacks_mark = hn::Eq(mark, zero);
    const auto moves = hn::IfThenZeroElse(lacks_mark, hn::Xor(mark, hn::Add(mark, ones)));
    const Chars closed = hn::IfThenElse(hn::MaskFromVec(hn::BitCast(kChars, moves)),
                                        hn::BitCast(kChars, hn::Load(kWords, moved + i)),
                                        hn::BitCast(kChars, hn::Load(kWords, words + i)));
    const Ints count = hn::Add(hn::Load(kInts, sizes + i), as_number(hn::Not(lacks_mark)));
    is_unfit = hn::Or(is_unfit, hn::Gt(count, hn::Set(kInts, 8)));
    const auto digits =
        hn::And(as_words(hn::Sub(closed, hn::Set(kChars, '0'))), ones << bits_before(count));
    const auto excess = hn::SaturatedSub(hn::BitCast(kBytes, digits), hn::Set(kBytes, 9));
    const auto is_valid = hn::And(hn::Eq(hn::BitCast(kInts, excess), hn::Zero(kInts)),
                                  hn::Gt(count, hn::Zero(kInts)));
    const auto staying = hn::SumsOf8(hn::AndNot(hn::BitCast(kBytes, moves), hn::Set(kBytes, 1)));
    hn::Store(digits, kWords, words + i);
    hn::Store(hn::And(hn::BitCast(kInts, staying), hn::Set(kInts, 7)), kInts, places + i);
    hn::Store(hn::Or(hn::Load(kInts, signs + i), hn::VecFromMask(kInts, hn::Not(is_valid))), kInts,
              signs + i);
  }
  if (!hn::AllFalse(kInts, is_unfit)) return false;

  for (std::size_t i = 0; i < own.count; i += kLanes) {
    const Reals size = hn::Div(joined(hn::BitCast(kChars, hn::Load(kWords, words + i))),
                               powers_of_ten(kReals, places + i));
    hn::StoreU(hn::Or(size, hn::BitCast(kReals, hn::Load(kInts, signs + i))), kReals, values + i);
  }
  return true;
}

/// Converts cells of any length, likewise in short loops.
class Conversion {
 public:
  HWY_INLINE static void run(const CellPlaces& cells, char decimal, double* values) {
    Conversion work;
    auto is_long = hn::FirstN(kInts, 0);
    for (std::size_t i = 0; i < cells.count; i += kLanes)
      is_long = hn::Or(is_long, hn::Gt(work.load(cells, i), hn::Set(kInts, 16)));
    // A long cell's remainder is exact only with a fused multiply-add.
    if (!HWY_NATIVE_FMA || hn::AllFalse(kInts, is_long))
      return work.convert<2>(cells.count, decimal, values);
    for (std::size_t i = 0; i < cells.count; i += kLanes) {
      Chars earlier[2];
      load_words(cells.chunk - 16, work.ends_ + i, earlier);
      work.set_word(2, i, earlier[0]);
    }
    work.convert<3>(cells.count, decimal, values);
  }

 private:
  /// A mark counts as this plus the places after it, so their sum also tells if there are none or
  /// two.
  static constexpr int kMark = 32;

  HWY_INLINE Chars word_at(int word, std::size_t i) const {
    return hn::BitCast(kChars, hn::Load(kInts, words_[word] + i));
  }
  HWY_INLINE void set_word(int word, std::size_t i, Chars value) {
    hn::Store(hn::BitCast(kInts, value), kInts, words_[word] + i);
  }

  /// Takes the last two words of each cell, without its quotes, and returns the lengths.
  HWY_INLINE Ints load(const CellPlaces& cells, std::size_t i) {
    const std::uint32_t* const ends = cells.ends + i;
    Ints lengths =
        hn::Sub(hn::Sub(offsets_at(ends), offsets_at(cells.before + i)), hn::Set(kInts, 1));
    Chars text[2];
    load_words(cells.chunk, ends, text);
    std::memcpy(ends_ + i, ends, kLanes * sizeof *ends);
    const auto is_quoted = hn::RebindMask(
        kInts, hn::Eq(hn::ShiftRight<56>(hn::BitCast(kWords, text[0])), hn::Set(kWords, '"')));
    if (!hn::AllFalse(kInts, is_quoted)) {
      for (std::size_t k = 0; k < kLanes; ++k)
        ends_[i + k] -= cells.chunk[ends[k] - 1] == '"' ? 1 : 0;
      lengths = hn::Sub(lengths, hn::IfThenElseZero(is_quoted, hn::Set(kInts, 2)));
      load_words(cells.chunk, ends_ + i, text);
    }
    set_word(0, i, text[0]);
    set_word(1, i, text[1]);
    hn::Store(lengths, kInts, lengths_ + i);
    return lengths;
  }

  template <int Words>
  HWY_INLINE void convert(std::size_t count, char decimal, double* values) {
    for (std::size_t i = 0; i < count; i += kLanes) find_marks<Words>(i, decimal);
    for (std::size_t i = 0; i < count; i += kLanes) close_gaps<Words>(i);
    for (std::size_t i = 0; i < count; i += kLanes)
      hn::StoreU(quotients<Words>(i), kReals, values + i);
  }

  /// Afterwards the words hold digits as 0 to 9, and 0 for a minus and all that is before the cell.
  template <int Words>
  HWY_INLINE void find_marks(std::size_t i, char decimal) {
    const Chars first_place =
        in_every_byte(hn::Sub(hn::Load(kInts, lengths_ + i), hn::Set(kInts, 1)));
    Chars marks = hn::Zero(kChars), signs = hn::Zero(kChars);
    for (int word = 0; word < Words; ++word) {
      const Chars text = word_at(word, i);
      const auto is_sign =
          hn::And(hn::Eq(places_in(word), first_place), hn::Eq(text, hn::Set(kChars, '-')));
      signs = hn::Or(signs, hn::VecFromMask(kChars, is_sign));
      const Chars digits = hn::IfThenZeroElse(hn::Or(hn::Gt(places_in(word), first_place), is_sign),
                                              hn::Sub(text, hn::Set(kChars, '0')));
      const auto is_mark = hn::Eq(digits, hn::Set(kChars, std::int8_t(decimal - '0')));
      marks = hn::Add(
          marks, hn::IfThenElseZero(is_mark, hn::Add(places_in(word), hn::Set(kChars, kMark))));
      set_word(word, i, digits);
    }
    hn::Store(hn::BitCast(kInts, hn::SumsOf8(hn::BitCast(kBytes, marks))), kInts, places_ + i);
    hn::Store(hn::BitCast(kInts, signs), kInts, signs_ + i);
  }

  /// The digits before the mark move up by one, over it. Afterwards the signs are those of doubles,
  /// or all ones, a NaN, where the cell is not digits with at most one mark and a minus in front.
  template <int Words>
  HWY_INLINE void close_gaps(std::size_t i) {
    const Ints lengths = hn::Load(kInts, lengths_ + i), mark = hn::Load(kInts, places_ + i);
    const auto has_mark = hn::Gt(mark, hn::Zero(kInts));
    const Ints places = hn::IfThenElseZero(has_mark, hn::Sub(mark, hn::Set(kInts, kMark)));
    const Chars staying = in_every_byte(hn::IfThenElse(has_mark, places, lengths));
    auto excess = hn::Zero(kBytes);
    for (int word = 0; word < Words; ++word) {
      const Chars digits = word_at(word, i);
      auto moved = hn::ShiftLeft<8>(hn::BitCast(kWords, digits));
      if (word + 1 < Words)
        moved = hn::Or(moved, hn::ShiftRight<56>(hn::BitCast(kWords, word_at(word + 1, i))));
      const Chars closed =
          hn::IfThenElse(hn::Lt(places_in(word), staying), digits, hn::BitCast(kChars, moved));
      excess = hn::Or(excess, hn::SaturatedSub(hn::BitCast(kBytes, closed), hn::Set(kBytes, 9)));
      set_word(word, i, closed);
    }
    // A mask is −1 as a number.
    const Ints minus = hn::VecFromMask(kInts, hn::Ne(hn::Load(kInts, signs_ + i), hn::Zero(kInts)));
    const Ints digit_count = hn::Add(hn::Add(lengths, minus), hn::VecFromMask(kInts, has_mark));
    const auto fits = hn::And(hn::Lt(lengths, hn::Set(kInts, 8 * Words + 1)),
                              hn::Lt(places, hn::Set(kInts, kMostPlaces + 1)));
    const auto is_valid = hn::And(hn::And(hn::Gt(digit_count, hn::Zero(kInts)), fits),
                                  hn::Eq(hn::BitCast(kInts, excess), hn::Zero(kInts)));
    hn::Store(hn::IfThenElseZero(is_valid, places), kInts, places_ + i);
    hn::Store(hn::Or(hn::ShiftLeft<63>(minus), hn::VecFromMask(kInts, hn::Not(is_valid))), kInts,
              signs_ + i);
  }

  template <int Words>
  HWY_INLINE Reals quotients(std::size_t i) const {
    const Reals power = powers_of_ten(kReals, places_ + i);
    const Reals bottom = joined(word_at(0, i)), middle = joined(word_at(1, i));
    Reals size;
    if constexpr (Words == 3) {
      size = long_quotient(joined(word_at(2, i)), middle, bottom, power);
    } else {
      // Beside a mark there are at most 15 digits, so only the quotient is rounded. Without one,
      // only the sum is.
      size = hn::Div(hn::MulAdd(middle, hn::Set(kReals, 1e8), bottom), power);
    }
    return hn::Or(size, hn::BitCast(kReals, hn::Load(kInts, signs_ + i)));
  }

  // Per cell.
  HWY_ALIGN std::int64_t words_[3][kCellsAtOnce];
  HWY_ALIGN std::int64_t lengths_[kCellsAtOnce], places_[kCellsAtOnce], signs_[kCellsAtOnce];
  std::uint32_t ends_[kCellsAtOnce];
};

}  // namespace

void convert_cells(const CellPlaces& cells, char decimal, double* values) {
  constexpr std::uint32_t kLookBack = 33;
  std::size_t first = 0;
  while (first < cells.count && cells.before[first] + 1 < kLookBack) values[first++] = kDeclined;
  for (; first < cells.count; first += kCellsAtOnce) {
    const CellPlaces some{cells.chunk, cells.before + first, cells.ends + first,
                          std::min(kCellsAtOnce, cells.count - first)};
    if (!convert_short_cells(some, decimal, values + first))
      Conversion::run(some, decimal, values + first);
  }
}

#endif

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

void read_decimals(const CellPlaces& cells, char decimal, double* values) {
  BASISFIT_DISPATCH(convert_cells)(cells, decimal, values);
}

}  // namespace basisfit
#endif
