#pragma once

#include <string>
#include <vector>

#include "fit/results.h"

namespace basisfit {

/// The best step by a criterion that every step has been scored for. Of equals, it takes the one
/// with fewest terms, and then the largest λ.
Choice choose(const std::vector<Track>& tracks, Criterion criterion);

/// Warns if the choice is the largest or smallest λ tried, and a better one may lie beyond.
void warn_of_end(const Track& track, std::size_t step);

std::string name_of(Criterion criterion);

/// The value that the criterion compares, and its column's name.
Wide score_of(const Statistics& statistics, Criterion criterion);
std::string score_name(Criterion criterion);

}  // namespace basisfit
