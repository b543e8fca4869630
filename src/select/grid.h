#pragma once

#include <cstddef>
#include <vector>

namespace basisfit {

/// `count` values from `first` to `last`, evenly spaced in the logarithm. The ends are exact.
std::vector<double> log_spaced(double first, double last, std::size_t count);

/// The values that carry a descending log-spaced grid some decades further.
std::vector<double> continued(const std::vector<double>& grid, int decades);

}  // namespace basisfit
