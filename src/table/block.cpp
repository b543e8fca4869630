#include "table/block.h"

#include <algorithm>
#include <cmath>

#include "support/key_index.h"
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

void Block::shorten_texts() {
  for (std::size_t field = 0; field < texts.size(); ++field) {
    if (!texts[field] || texts[field]->size() <= 4 * rows()) continue;
    KeyIndex codes;
    for (std::size_t at = field; at < values.size(); at += width) {
      if (!std::isnan(values[at])) values[at] = codes.add(static_cast<std::uint64_t>(values[at]));
    }
    const auto own = std::make_shared<Texts>();
    for (const std::uint64_t code : codes.keys()) own->push_back((*texts[field])[code]);
    texts[field] = own;
  }
}

}  // namespace basisfit
