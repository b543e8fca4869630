#include "table/csv/cell_index.h"

#include <algorithm>
#include <array>
#include <bit>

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
constexpr std::size_t kStride = 64;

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

/// Each bit becomes the parity of those up to it, so the quotes 0100100 give 0111000.
HWY_INLINE Bits running_parity(Bits bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Moves each bit to the byte after it. `carry` takes the last one to the next 64 bytes.
HWY_INLINE Bits to_next_byte(Bits bits, Bits& carry) {
  const Bits moved = bits << 1 | carry;
  carry = bits >> 63;
  return moved;
}

/// Finds the separators of one stride after another, and notices text that is not plain.
class StrideScanner {
 public:
  struct Found {
    Bits separators, line_feeds;
  };

  explicit StrideScanner(char delimiter) : delimiter_(delimiter) {}

  [[nodiscard]] bool is_plain() const { return faults_ == 0; }

  HWY_INLINE Found scan(const char* bytes) {
    const Bits line_feeds = bytes_equal(bytes, '\n');
    const Bits returns = bytes_equal(bytes, '\r');
    const Bits quotes = bytes_equal(bytes, '"');
    Bits separators = bytes_equal(bytes, delimiter_) | line_feeds | returns;
    faults_ |= bytes_equal(bytes, '\0') | (to_next_byte(returns, after_return_) & ~line_feeds);
    if ((quotes | in_quotes_ | after_closing_) == 0) {
      after_separator_ = separators >> 63;
      return {separators, line_feeds};
    }
    // A doubled quote closes the cell and opens it again.
    const Bits quoted = running_parity(quotes) ^ in_quotes_;
    in_quotes_ = 0 - (quoted >> 63);
    separators &= ~quoted;
    const Bits cell_starts = to_next_byte(separators, after_separator_);
    const Bits past_closing = to_next_byte(quotes & ~quoted, after_closing_);
    faults_ |= quotes & quoted & ~(cell_starts | past_closing);
    faults_ |= past_closing & ~(separators | quotes);
    faults_ |= line_feeds & quoted;
    return {separators, line_feeds};
  }

 private:
  char delimiter_;
  Bits faults_ = 0;
  // What the last byte of the stride before leaves to this one.
  Bits in_quotes_ = 0;  ///< All bits or none.
  Bits after_separator_ = 1;
  Bits after_closing_ = 0;
  Bits after_return_ = 0;
};

/// Writes the offsets of the bits, eight at a time, which spares most branches. So up to eight more
/// than there are may be written.
HWY_INLINE void write_offsets(Bits bits, std::uint32_t start, std::uint32_t* offsets) {
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *offsets++ = start + std::countr_zero(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

}  // namespace

std::optional<std::size_t> index_lines(std::string_view chunk, char delimiter,
                                       std::uint32_t* bounds, std::uint32_t* line_ends) {
  // The last stride is a copy, with a line end if the chunk lacks one, and then harmless letters.
  const std::size_t whole = chunk.size() - chunk.size() % kStride;
  std::array<char, kStride> last{};
  last.fill(delimiter == 'a' ? 'b' : 'a');
  const std::size_t rest = chunk.copy(last.data(), kStride, whole);
  if (!chunk.empty() && chunk.back() != '\n') last[rest] = '\n';

  StrideScanner scanner(delimiter);
  std::uint32_t count = 0;
  std::size_t lines = 0;
  for (std::size_t at = 0; at <= whole && scanner.is_plain(); at += kStride) {
    auto [separators, line_feeds] = scanner.scan(at < whole ? chunk.data() + at : last.data());
    write_offsets(separators, std::uint32_t(at), bounds + 1 + count);
    for (; line_feeds != 0; line_feeds &= line_feeds - 1) {
      const Bits up_to_it = line_feeds ^ (line_feeds - 1);
      line_ends[++lines] = count + std::uint32_t(hwy::PopCount(separators & up_to_it));
    }
    count += std::uint32_t(hwy::PopCount(separators));
  }
  return scanner.is_plain() ? std::optional(lines) : std::nullopt;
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
  index.line_ends_ = std::make_unique_for_overwrite<std::uint32_t[]>(chunk.size() + kSpare);
  index.bounds_[0] = ~std::uint32_t{0};
  index.line_ends_[0] = 0;
  const std::optional<std::size_t> lines =
      BASISFIT_DISPATCH(index_lines)(chunk, delimiter, index.bounds_.get(), index.line_ends_.get());
  if (!lines) return std::nullopt;
  index.lines_ = *lines;
  std::uint32_t* const last = &index.bounds_[index.line_ends_[*lines]];
  std::fill_n(last + 1, kMostLanes, *last);
  return index;
}

}  // namespace basisfit
#endif
