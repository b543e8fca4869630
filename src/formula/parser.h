#pragma once

#include <string_view>

#include "formula/formula.h"

namespace basisfit {

/// Reads the argument of --terms. A fault is a usage error that points at its place.
///
///     sum      = ["-"] summand {("+" | "-") summand}
///     summand  = cross | "offset(" arithmetic ")"
///     cross    = product {"*" product}
///     product  = atom {":" atom}
///     atom     = column | "(" sum ")" | "shrink(" sum ")" | function | "factor(" argument ")"
///              | kind "(" argument {"," argument} {"," key "=" value} ")"
///     argument = column | arithmetic
///     value    = number | "true" | "false" | "[" number {"," number} "]"
Formula parse_formula(std::string_view text, Option flag = option::kTerms);

}  // namespace basisfit
