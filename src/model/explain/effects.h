#pragma once

#include <vector>

#include "model/explain/contributions.h"
#include "model/predict/points.h"

namespace basisfit {

/// The contribution of a part of one input, along that input.
struct Effect {
  std::size_t part, input;
  std::vector<double> values;  ///< A grid over the training range, or the numbers of all levels.
  std::vector<double> effects = {};
  std::vector<double> lower = {}, upper = {};  ///< NaN if the model has no uncertainty.
};

/// One for each part of one input, with intervals at `level`.
std::vector<Effect> effects_of(const Model& model, const Contributions& contributions,
                               double level);

/// The inputs that a part varies with. A number that is computed from one column counts as that
/// column.
std::vector<std::size_t> varied_inputs(const PartSpec& part, const Schema& schema);

}  // namespace basisfit
