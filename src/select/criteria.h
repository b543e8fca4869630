#pragma once

#include <string>
#include <vector>

#include "select/paths.h"
#include "support/messages.h"

namespace basisfit {

/// The best point by a criterion that every point has been scored for. Of equals, it takes the one
/// with fewest terms, and then the largest λ.
Choice choose(const std::vector<RegularizationPath>& by_basis, Criterion criterion);

/// Warns if the choice is the largest or smallest λ tried, and a better one may lie beyond.
void warn_of_end(const RegularizationPath& path, std::size_t point);

std::string name_of(Criterion criterion);

/// The value that the criterion compares, and its column's name.
Wide score_of(const Statistics& statistics, Criterion criterion);
std::string score_name(const Statistics& statistics, Criterion criterion);

/// That value, turned so that less is better, and infinite where there is none.
Wide badness_of(const Statistics& statistics, Criterion criterion);

}  // namespace basisfit
