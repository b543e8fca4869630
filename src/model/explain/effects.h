#pragma once

#include <vector>

#include "model/explain/contributions.h"
#include "model/predict/points.h"

namespace basisfit {

/// The contribution of some parts of one input, along that input.
struct Effect {
  std::vector<std::size_t> parts;
  std::size_t input;
  std::vector<double> values;  ///< A grid over the training range, or the numbers of all levels.
  std::vector<double> effects = {};
  std::vector<double> lower = {}, upper = {};  ///< NaN if the model has no uncertainty.
};

enum class EffectsOf {
  parts,  ///< One for each part of one input.
  inputs  ///< Those of an input are added up, but for a season that is shown for one period.
};

/// With intervals at `level`.
std::vector<Effect> effects_of(const Model& model, const Contributions& contributions, double level,
                               EffectsOf unit);

/// The inputs that a part varies with. A number that is computed from one column counts as that
/// column.
std::vector<std::size_t> varied_inputs(const PartSpec& part, const Schema& schema);

}  // namespace basisfit
