#pragma once

#include <vector>

#include "basis/basis.h"

namespace basisfit {

/// Builds each requested basis from one survey, which is skipped if nothing needs it.
/// `schema` is the dataset's own, and is completed on the way.
std::vector<Basis> learn_bases(const Dataset& dataset, Schema& schema,
                               const std::vector<BasisRequest>& requests);

}  // namespace basisfit
