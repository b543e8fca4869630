#pragma once

#include <cmath>
#include <vector>

#include "model/model.h"
#include "model/questions/quantity.h"

namespace basisfit {

/// One for each of the model's weights, with intervals at `level`.
std::vector<Answer> test_weights(const Model& model, const std::vector<double>& std_errors,
                                 double level);

}  // namespace basisfit
