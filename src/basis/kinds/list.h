#pragma once

#include "basis/kind.h"

namespace basisfit {

const std::vector<BasisKind>& all_kinds();

/// Null if there is none of that name.
const BasisKind* find_kind(const std::string& name);

/// The kinds that --terms offers.
std::vector<std::string> kind_names();

/// What is wrong with these settings, in a sentence that starts with a key; empty if nothing is.
/// Keys are shown after `prefix`, which is "--" for flags.
std::string fault_in(const BasisKind& kind, const Settings& settings, const std::string& prefix);

}  // namespace basisfit
