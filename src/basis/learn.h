#pragma once

#include <vector>

#include "basis/basis.h"
#include "dataset/dataset.h"
#include "dataset/survey.h"

namespace basisfit {

struct LearnedBases {
  Schema schema;  ///< The dataset's, finished.
  std::vector<Basis> bases;
};

/// Builds each requested basis from one survey, which is skipped if nothing needs it.
LearnedBases learn_bases(const Dataset& dataset, const std::vector<BasisRequest>& requests);

/// For one of several fits that number their levels alike: it keeps the dataset's categories.
LearnedBases learn_with_given_levels(const Dataset& dataset, const BasisRequest& request);

/// One basis, from a survey that has all that its kinds need.
Basis learn_basis(const BasisRequest& request, const Survey& survey, std::uint64_t seed);

}  // namespace basisfit
