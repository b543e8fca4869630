#pragma once

#include <array>
#include <random>
#include <vector>

#include "basis/description.h"

namespace basisfit {

/// Changes one value of a document and keeps its syntax, which changing bytes seldom does.
inline void mutate(Json& document, std::minstd_rand& draws) {
  constexpr std::array kNumbers{0.0, 1.0,  2.0,   3.0,    -1.0,   0.5,   40.0,
                                1e6, 1e12, 1e308, -1e308, 1e-300, 5e-324};
  std::vector<Json*> values{&document};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]->is_structured()) continue;
    for (Json& inner : *values[i]) values.push_back(&inner);
  }
  Json& value = *values[draws() % values.size()];
  const bool grow = draws() % 2 == 0;
  if (draws() % 4 == 0) {
    value = Json(*values[draws() % values.size()]);
  } else if (value.is_number_unsigned() && grow) {
    value = draws() % 4;
  } else if (value.is_number()) {
    value = kNumbers.at(draws() % kNumbers.size());
  } else if (value.is_array() && !value.empty() && grow) {
    value.push_back(Json(value.back()));
  } else if (value.is_structured() && !value.empty()) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(draws() % value.size())));
  }
}

}  // namespace basisfit
