#include "table/block.h"

#include <algorithm>
#include <cmath>

#include "support/vectorized.h"

namespace basisfit {

BASISFIT_VECTORIZED bool has_nan(std::span<const double> values) {
  std::uint64_t found = 0;
  for (const double value : values) found |= std::isnan(value) ? 1 : 0;
  return found != 0;
}

void Block::find_gaps() {
  incomplete.clear();
  if (!has_nan(values)) return;
  for (std::uint32_t index = 0; index < rows(); ++index) {
    if (std::any_of(row(index), row(index) + width, [](double value) { return std::isnan(value); }))
      incomplete.push_back(index);
  }
}

}  // namespace basisfit
