#include "basis/kinds/centres.h"

#include <algorithm>

namespace basisfit {

Settings learn_centres(const Settings& asked, const std::vector<Profile>& profiles, std::uint64_t) {
  std::vector<double> centres;
  Extent extent = profiles.front().extent;
  if (asked.contains("centers")) {
    centres = asked.at("centers");
    extent = {std::ranges::min(centres), std::ranges::max(centres)};
  } else {
    const double count = asked.number("count").value_or(kDefaultCount);
    require_few_terms(count, "use a lower --count");
    centres.resize(static_cast<std::size_t>(count));
    for (std::size_t j = 0; j < centres.size(); ++j) {
      const double share = count == 1 ? 0.5 : static_cast<double>(j) / (count - 1);
      centres[j] = std::lerp(extent.low, extent.high, share);
    }
  }
  const double gaps = centres.size() == 1 ? 2 : static_cast<double>(centres.size() - 1);
  const double spacing = extent.high > extent.low ? (extent.high - extent.low) / gaps : 1;
  return {{"centers", centres}, {"width", {asked.number("width").value_or(spacing)}}};
}

}  // namespace basisfit
