#pragma once

#include <vector>

#include "model/covariance_root.h"
#include "model/explain/input_parts.h"
#include "model/model.h"

namespace basisfit {

/// For each part, the Wald test that it adds nothing to the parts that do not contain it (type II).
/// In a*b, that tests a as if there were no a:b. A part with a prior has none.
std::vector<WaldTest> test_parts(const Model& model);

/// For each input, the test that none of its parts adds anything.
std::vector<WaldTest> test_inputs(const Model& model, std::span<const InputParts> inputs);

/// The Wald test that no term but the intercept matters. Requires an uncertainty.
WaldTest test_all_terms(const Model& model);

/// True if `whole` has all the factors of `part`, and more.
bool contains_part(const PartSpec& whole, const PartSpec& part);

}  // namespace basisfit
