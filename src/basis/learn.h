#pragma once

#include <vector>

#include "basis/basis.h"
#include "dataset/dataset.h"

namespace basisfit {

struct LearnedBases {
  Schema schema;  ///< The dataset's, finished.
  std::vector<Basis> bases;
};

/// Builds each requested basis from one survey, which is skipped if nothing needs it.
LearnedBases learn_bases(const Dataset& dataset, const std::vector<BasisRequest>& requests);

}  // namespace basisfit
