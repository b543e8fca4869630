#include "table/csv/cell_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "support/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/csv/cell_index_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace basisfit::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each of 64 bytes, the first lowest.
using Bits = std::uint64_t;
constexpr std::size_t kStride = 64, kStridesAtOnce = 64;

HWY_INLINE Bits bytes_equal(const char* bytes, char wanted) {
  const hn::CappedTag<std::uint8_t, kStride> tag;
  Bits all = 0;
  for (std::size_t at = 0; at < kStride; at += hn::Lanes(tag)) {
    const auto part = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes) + at);
    Bits bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(part, hn::Set(tag, std::uint8_t(wanted))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    all |= bits << at;
  }
  return all;
}

/// True if one of the bytes is a quote, a CR or a NUL.
HWY_INLINE bool has_rare_byte(const char* bytes, std::size_t count) {
  const hn::CappedTag<std::uint8_t, kStride> tag;
  auto found = hn::FirstN(tag, 0);
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const auto part = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes) + at);
    for (const std::uint8_t rare : {'"', '\r', '\0'})
      found = hn::Or(found, hn::Eq(part, hn::Set(tag, rare)));
  }
  return !hn::AllFalse(tag, found);
}

/// Each bit becomes the parity of those up to it, so the quotes 0100100 give 0111000.
HWY_INLINE Bits running_parity(Bits bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// A mask for each of some strides, after that of the stride before them.
struct Masks {
  std::array<Bits, 1 + kStridesAtOnce> all{};

  Bits& operator[](std::size_t stride) { return all[stride + 1]; }
  /// With each bit moved to the byte after it.
  [[nodiscard]] Bits after(std::size_t stride) const {
    return all[stride + 1] << 1 | all[stride] >> 63;
  }
  void carry(std::size_t strides) { all[0] = all[strides]; }
};

/// Any place, if there is none. std::countr_zero would test for that.
HWY_INLINE std::uint32_t lowest_bit(Bits bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _tzcnt_u64(bits);
#else
  return std::countr_zero(bits | Bits{1} << 63);
#endif
}

/// Writes the offsets of the bits, eight at a time, which spares most branches. So up to eight more
/// than there are may be written. `volatile` keeps g++ from packing them into a vector, slowly.
HWY_INLINE void write_offsets(Bits bits, std::uint32_t start, volatile std::uint32_t* offsets) {
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *offsets++ = start + lowest_bit(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

/// Finds the separators of a few strides at a time, and notices text that is not plain. Each step
/// is a short loop of its own, whose rounds the processor can overlap.
class StrideScanner {
 public:
  StrideScanner(char delimiter, std::uint32_t* offsets) : delimiter_(delimiter), offsets_(offsets) {
    separators_.all[0] = Bits{1} << 63;
  }

  [[nodiscard]] bool is_plain() const { return faults_ == 0; }
  [[nodiscard]] CellIndex::Counts counts() const { return counts_; }

  /// The bytes are `start` into the chunk.
  void scan(const char* bytes, std::size_t strides, std::uint32_t start) {
    for (std::size_t k = 0; k < strides; ++k) {
      line_feeds_[k] = bytes_equal(bytes + k * kStride, '\n');
      separators_[k] = bytes_equal(bytes + k * kStride, delimiter_) | line_feeds_[k];
    }
    has_rare_bytes_ = has_rare_bytes_ || has_rare_byte(bytes, strides * kStride);
    if (has_rare_bytes_) {
      find_returns(bytes, strides);
      leave_out_quoted(bytes, strides);
    }
    separators_.carry(strides);
    std::size_t count = counts_.separators, lines = 0;
    for (std::size_t k = 0; k < strides; ++k) {
      const Bits separators = separators_[k];
      write_offsets(separators, start + k * kStride, offsets_ + count);
      count += hwy::PopCount(separators);
      lines += hwy::PopCount(line_feeds_[k]);
    }
    counts_ = {count, counts_.lines + lines};
  }

 private:
  void find_returns(const char* bytes, std::size_t strides) {
    Bits faults = std::memchr(bytes, '\0', strides * kStride) != nullptr ? 1 : 0;
    for (std::size_t k = 0; k < strides; ++k) returns_[k] = bytes_equal(bytes + k * kStride, '\r');
    for (std::size_t k = 0; k < strides; ++k) {
      separators_[k] |= returns_[k];
      faults |= returns_.after(k) & ~line_feeds_[k];
    }
    returns_.carry(strides);
    faults_ |= faults;
  }

  // A doubled quote closes the cell and opens it again.
  void leave_out_quoted(const char* bytes, std::size_t strides) {
    for (std::size_t k = 0; k < strides; ++k) quotes_[k] = bytes_equal(bytes + k * kStride, '"');
    for (std::size_t k = 0; k < strides; ++k) quoted_[k] = running_parity(quotes_[k]);
    Bits is_inside = quoted_.all[0];
    for (std::size_t k = 0; k < strides; ++k) is_inside = quoted_[k] ^= 0 - (is_inside >> 63);
    for (std::size_t k = 0; k < strides; ++k) {
      separators_[k] &= ~quoted_[k];
      closing_[k] = quotes_[k] & ~quoted_[k];
    }
    Bits faults = 0;
    for (std::size_t k = 0; k < strides; ++k) {
      faults |= quotes_[k] & quoted_[k] & ~(separators_.after(k) | closing_.after(k));
      faults |= closing_.after(k) & ~(separators_[k] | quotes_[k]);
      faults |= line_feeds_[k] & quoted_[k];
    }
    quoted_.carry(strides);
    closing_.carry(strides);
    faults_ |= faults;
  }

  char delimiter_;
  std::uint32_t* offsets_;
  CellIndex::Counts counts_;
  bool has_rare_bytes_ = false;  ///< So far in the chunk.
  Bits faults_ = 0;
  Masks separators_, line_feeds_, returns_, quotes_;
  Masks quoted_;  ///< From an opening quote up to the byte before its closing one.
  Masks closing_;
};

}  // namespace

/// Writes the offset of each separator. Nothing if the chunk is not plain.
std::optional<CellIndex::Counts> find_separators(std::string_view chunk, char delimiter,
                                                 std::uint32_t* offsets) {
  // The last stride is a copy, with a line end if the chunk lacks one, and then harmless letters.
  const std::size_t whole = chunk.size() - chunk.size() % kStride;
  std::array<char, kStride> last{};
  last.fill(delimiter == 'a' ? 'b' : 'a');
  const std::size_t rest = chunk.copy(last.data(), kStride, whole);
  if (!chunk.empty() && chunk.back() != '\n') last[rest] = '\n';

  StrideScanner scanner(delimiter, offsets);
  for (std::size_t at = 0; at < whole && scanner.is_plain(); at += kStridesAtOnce * kStride)
    scanner.scan(chunk.data() + at, std::min(kStridesAtOnce, (whole - at) / kStride), at);
  scanner.scan(last.data(), 1, whole);
  return scanner.is_plain() ? std::optional(scanner.counts()) : std::nullopt;
}

}  // namespace basisfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace basisfit {

std::optional<CellIndex> CellIndex::of(std::string_view chunk, char delimiter) {
  constexpr std::size_t kSpare = 2 * kMostLanes;
  if (delimiter == ' ') return std::nullopt;
  CellIndex index;
  index.chunk_ = chunk.data();
  // Not cleared: only what is written is touched.
  index.bounds_ = std::make_unique_for_overwrite<std::uint32_t[]>(chunk.size() + kSpare);
  index.bounds_[0] = ~std::uint32_t{0};
  const std::optional<Counts> counts =
      BASISFIT_DISPATCH(find_separators)(chunk, delimiter, &index.bounds_[1]);
  if (!counts) return std::nullopt;
  std::uint32_t* const last = &index.bounds_[counts->separators];
  std::fill_n(last + 1, kMostLanes, *last);
  index.find_lines(chunk, *counts);
  return index;
}

void CellIndex::find_lines(std::string_view chunk, Counts counts) {
  const auto ends_line = [&](std::uint32_t k) {
    return bounds_[k] == chunk.size() || chunk[bounds_[k]] == '\n';
  };
  line_ends_.resize(counts.lines + 1);
  // Most often all lines have equally many cells. If each separator that would then end a line is
  // an LF, those are all the LFs that were counted.
  const std::size_t cells = counts.separators / std::max<std::size_t>(counts.lines, 1);
  std::size_t line = 1;
  for (; line <= counts.lines && ends_line(line * cells); ++line) line_ends_[line] = line * cells;
  if (line > counts.lines) return;
  line = 1;
  for (std::uint32_t k = 1; k <= counts.separators; ++k) {
    line_ends_[line] = k;
    line += ends_line(k) ? 1 : 0;
  }
}

}  // namespace basisfit
#endif
