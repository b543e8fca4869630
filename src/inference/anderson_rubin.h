#pragma once

#include "inference/weight_tests.h"

namespace basisfit {

/// The p-value of a weight of 0, and the ends of the weights that the test does not reject. They
/// are infinite if those have no end, and NaN if there are none.
Answer test_by(const AndersonRubin& test, double level);

}  // namespace basisfit
