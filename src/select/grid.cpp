#include "select/grid.h"

#include <algorithm>
#include <cmath>

#include "support/precise.h"

namespace basisfit {

// In Wide, so that a value such as 0.01 comes out as the double that is printed so.
std::vector<double> log_spaced(double first, double last, std::size_t count) {
  const Wide from = std::log10(Wide{first});
  const Wide to = std::log10(Wide{last});
  std::vector<double> values(count, first);
  for (std::size_t k = 1; k < count; ++k) {
    Wide exponent = from + (to - from) * static_cast<Wide>(k) / static_cast<Wide>(count - 1);
    if (std::abs(exponent - std::round(exponent)) < 1e-15L) exponent = std::round(exponent);
    values[k] = k + 1 == count ? last : static_cast<double>(std::pow(10.0L, exponent));
  }
  return values;
}

std::vector<double> continued(const std::vector<double>& grid, int decades) {
  const double step = std::log10(grid[0] / grid[1]);
  const auto per_decade = static_cast<std::size_t>(std::clamp(std::round(1 / step), 1.0, 100.0));
  std::vector<double> values =
      log_spaced(grid.back(), grid.back() / std::pow(10, decades), per_decade * decades + 1);
  values.erase(values.begin());
  return values;
}

}  // namespace basisfit
