#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace basisfit {

/// One input over the training rows, with gaps counted at the mean.
struct Profile {
  Extent extent;
  double mean = 0;
  double sd = 0;               ///< Divisor N.
  double middle = 0;           ///< A value of the input that is near its median.
  std::vector<double> sample;  ///< If asked for. The same rows for every input.
};

using Survey = std::vector<Profile>;

/// True if the schema has levels or fills to learn.
bool awaits_survey(const Dataset& dataset);

/// One pass over the training rows. Completes `schema`, which is the dataset's own, with levels
/// and fills. The sample is all rows, or on very large data a seeded draw.
Survey take_survey(const Dataset& dataset, Schema& schema, const std::vector<std::size_t>& sampled);

}  // namespace basisfit
