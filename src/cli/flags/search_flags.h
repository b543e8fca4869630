#pragma once

#include "cli/flags/arguments.h"
#include "estimate/objective.h"
#include "select/search.h"

namespace basisfit {

/// `for_path` adds --knots, and words the defaults for `path`.
FlagGroup search_flags(bool for_path);

/// With `must_choose`, several candidates are compared by cross-validation unless told otherwise.
Search search_from(const Arguments& arguments, const Objective& objective, bool sweeps,
                   bool must_choose);

}  // namespace basisfit
