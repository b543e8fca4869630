#pragma once

#include "model/model.h"

namespace basisfit {

/// The model's prediction, in the target's own units.
Code code_of(const Model& model);

}  // namespace basisfit
