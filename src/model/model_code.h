#pragma once

#include "model/model.h"

namespace basisfit {

/// The model's prediction, in the target's own units.
Code code_of(const Model& model);

/// A row that the fit determines has |gap| ≤ tolerance.
struct DependenceCode {
  Code gap;
  double tolerance;
};
/// The sum of the model's dependences, if it has any.
std::optional<DependenceCode> dependence_code_of(const Model& model);

}  // namespace basisfit
