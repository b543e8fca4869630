#include "support/shortest_number.h"

#include <fmt/compile.h>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace basisfit {
namespace {

constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int k = 0; k < 100; ++k)
    pairs[k] = {static_cast<char>('0' + k / 10), static_cast<char>('0' + k % 10)};
  return pairs;
}();

void write_eight_digits(char* out, std::uint32_t value) {
  for (const std::uint32_t four : {value / 10'000, value % 10'000}) {
    std::memcpy(out, kDigitPairs[four / 100].data(), 2);
    std::memcpy(out + 2, kDigitPairs[four % 100].data(), 2);
    out += 4;
  }
}

}  // namespace

// Long tables and large models are mostly numbers, and fmt takes twice as long to lay their digits
// out as to find them.
char* write_shortest(char* out, double value) {
  const double size = std::abs(value);
  if (!(size >= 1e-4 && size < 1e16)) return fmt::format_to(out, FMT_COMPILE("{}"), value);
  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(size);
  // Its 17 digits, with zeros on both sides.
  constexpr int kEnd = 24;
  constexpr std::uint64_t kEightDigits = 100'000'000;
  std::array<char, kEnd + 32> digits;
  digits.fill('0');
  digits[kEnd - 17] = static_cast<char>('0' + significand / kEightDigits / kEightDigits);
  write_eight_digits(&digits[kEnd - 16], significand / kEightDigits % kEightDigits);
  write_eight_digits(&digits[kEnd - 8], significand % kEightDigits);

  int whole = 1;
  for (std::uint64_t power = 10; power <= static_cast<std::uint64_t>(size); power *= 10) ++whole;
  const char* const point = &digits[kEnd + exponent];
  *out = '-';
  out += value < 0 ? 1 : 0;
  std::memcpy(out, point - whole, 16);
  if (exponent >= 0) return out + whole;
  out[whole] = '.';
  std::memcpy(out + whole + 1, point, kEnd);
  return out + whole + 1 - exponent;
}

}  // namespace basisfit
