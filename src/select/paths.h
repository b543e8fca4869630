#pragma once

#include <map>
#include <string>
#include <vector>

#include <memory>
#include "inference/statistics.h"
#include "model/model.h"
#include "select/search.h"

namespace basisfit {

/// The fit at one λ. Lists over terms start with the intercept's place, even if there is none.
struct PathPoint {
  Statistics statistics;
  std::vector<double> weights;
  std::shared_ptr<const Model> model = {};  ///< Without errors, and only on request.
};

/// The path of one basis.
struct RegularizationPath {
  std::vector<std::string> names;
  std::vector<double> scales;  ///< What each weight is multiplied by in the penalty.
  std::vector<PathPoint> points;
  std::size_t first_printed = 0;  ///< As `Model::first_printed`.
  std::vector<std::pair<std::string, PartTerms>> parts =
      {};                 ///< If the penalty takes them as wholes.
  std::size_t terms = 0;  ///< With the intercept's place.
};

/// A point of one of several paths.
struct Choice {
  std::size_t basis = 0, point = 0;
};

struct Paths {
  std::vector<RegularizationPath> by_basis;  ///< One per candidate basis.
  std::map<Criterion, Choice> choices;
};

}  // namespace basisfit
