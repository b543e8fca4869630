#pragma once

#include <vector>

#include "basis/request.h"
#include "cli/flags/arguments.h"
#include "fit/search.h"

namespace basisfit {

FlagGroup basis_flags();

/// A usage error if any of these flags comes with --terms, which says all that they would.
void refuse_beside_terms(const Arguments& arguments, const std::vector<Flag>& flags);

std::optional<Formula> formula_from(const Arguments& arguments);

/// The flag that holds a list of values to choose from, if one does.
Sweep sweep_from(const Arguments& arguments);

/// One for each value of the sweep.
std::vector<BasisRequest> basis_requests(const Arguments& arguments);

}  // namespace basisfit
