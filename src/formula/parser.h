#pragma once

#include <string_view>
#include <vector>

#include "basis/request.h"

namespace basisfit {

/// Reads the argument of --terms. A fault is a usage error that points at its place.
///
///     terms   = term {"+" term}
///     term    = column | kind "(" column {"," column} {"," key "=" value} ")"
///     value   = number | "true" | "false" | "[" number {"," number} "]"
///     column  = a word | "`" any text, with `` for a backtick "`"
std::vector<PartRequest> parse_terms(std::string_view text);

}  // namespace basisfit
