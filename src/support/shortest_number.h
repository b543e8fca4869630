#pragma once

#include <cstddef>

namespace basisfit {

/// `write_shortest` may touch so many bytes.
inline constexpr std::size_t kRoomForShortest = 48;

/// Writes the fewest digits that read back as `value`, as fmt's "{}" does, and returns their end.
char* write_shortest(char* out, double value);

}  // namespace basisfit
