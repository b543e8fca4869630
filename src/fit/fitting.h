#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fit/data.h"
#include "fit/options.h"
#include "fit/results.h"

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

struct Outcome {
  Paths paths;
  std::optional<Fit> fit;
};

Outcome fit_rows(const Data& data, const FitRequest& request);
Outcome fit_summaries(const Sources& summaries, const FitRequest& request);

}  // namespace basisfit
