#pragma once

#include <string>
#include <vector>

#include "basis/part.h"

namespace basisfit {

// Each is defined in the file of its name.
BasisKind linear_kind();
BasisKind poly_kind();
BasisKind gaussian_kind();
BasisKind sigmoid_kind();
BasisKind rbf_kind();
BasisKind spline_kind();
BasisKind fourier_kind();
BasisKind log_kind();
BasisKind indicators_kind();

/// Null if there is none of that name.
const BasisKind* find_kind(const std::string& name);

/// The kinds that a user can ask for.
std::vector<std::string> kind_names();

/// What is wrong with these settings, in a sentence that starts with a key; empty if nothing is.
/// Keys are shown after `prefix`, which is "--" for flags.
std::string fault_in(const BasisKind& kind, const Settings& settings, const std::string& prefix);

}  // namespace basisfit
