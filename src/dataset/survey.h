#pragma once

#include <cstddef>
#include <map>
#include <set>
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

/// What one pass over the training rows shows.
struct Survey {
  Schema schema;                  ///< The dataset's, with its levels and fills.
  std::vector<Profile> profiles;  ///< Per input.
  std::uint64_t rows = 0;
  /// For each absorbed input, those that have one value in each of its levels, as far as was asked.
  std::map<std::size_t, std::set<std::size_t>> constant_within = {};
};

/// True if the schema has levels or fills to learn.
bool awaits_survey(const Dataset& dataset);

/// The sample of the `sampled` inputs is all rows, or on very large data a seeded draw. With
/// `levels_only`, numbers need not be profiled.
Survey take_survey(const Dataset& dataset, const std::vector<std::size_t>& sampled,
                   bool levels_only = false);

/// The dataset's schema, in which these categories have only the levels of its training rows.
Schema with_own_levels(const Dataset& dataset, std::span<const std::size_t> categories);

/// Which of these fields have one value in all training rows of each level of a category. The
/// dataset must have its levels.
std::set<std::size_t> constant_within(const Dataset& dataset, std::size_t category,
                                      std::set<std::size_t> fields);

}  // namespace basisfit
