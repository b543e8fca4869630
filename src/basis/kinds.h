#pragma once

#include <string>
#include <vector>

#include "basis/piece.h"

namespace basisfit {

// Each is defined in the file of its name.
Kind linear_kind();
Kind poly_kind();
Kind gaussian_kind();
Kind sigmoid_kind();
Kind rbf_kind();
Kind spline_kind();
Kind fourier_kind();
Kind log_kind();
Kind indicators_kind();

/// Null if there is none of that name.
const Kind* find_kind(const std::string& name);

/// The kinds that a user can ask for.
std::vector<std::string> kind_names();

/// What is wrong with these settings, in a sentence that starts with a key; empty if nothing is.
/// Keys are shown after `prefix`, which is "--" for flags.
std::string fault_in(const Kind& kind, const Settings& settings, const std::string& prefix);

}  // namespace basisfit
