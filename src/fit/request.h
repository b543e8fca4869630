#pragma once

#include "estimate/objective.h"
#include "select/search.h"

namespace basisfit {

/// The setting in which the candidate bases differ, such as the degree. Empty if there is one.
struct Sweep {
  std::string key;
  std::vector<double> values;
};

struct FitRequest {
  Objective objective;
  Search search;
  Sweep sweep;
  std::optional<std::size_t> folds;  ///< If the user named a number.
  bool wants_paths = false;          ///< Weights and statistics at every λ.
  bool wants_fit = false;            ///< One model. With several λ or bases, needs a criterion.
};

}  // namespace basisfit
