#pragma once

#include <cstddef>
#include <cstdint>

namespace basisfit {

/// Cells of a chunk in ascending order: the offset of the byte before each, and of its end. Both
/// arrays go on with `CellIndex::kMostLanes` offsets that are no lower, so that vectors can be
/// loaded at any cell.
struct CellPlaces {
  const char* chunk;
  const std::uint32_t* before;
  const std::uint32_t* ends;
  std::size_t count;
};

/// Converts as many cells at once as a vector has lanes, so `values` needs room for that many more.
/// A cell such as -12.345, quoted or not, of up to 20 digits, becomes the nearest double. Any other
/// becomes NaN, and so do a few that are hard to round or lie at the very start of the chunk.
void read_decimals(const CellPlaces& cells, char decimal, double* values);

}  // namespace basisfit
