#pragma once

#include <cmath>
#include <vector>

#include "model/model.h"

namespace basisfit {

/// Of one weight. NaN is "not defined".
struct WeightTest {
  double t = NAN, p_value = NAN;  ///< Against a weight of 0.
  double lower = NAN, upper = NAN;
};

/// One for each of the model's weights, with intervals at `level`.
std::vector<WeightTest> test_weights(const Model& model, const std::vector<double>& std_errors,
                                     double level);

}  // namespace basisfit
