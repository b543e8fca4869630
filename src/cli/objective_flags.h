#pragma once

#include "cli/arguments.h"
#include "fit/options.h"

namespace basisfit {

/// The objective in words, for the help.
std::string objective_help();

FlagGroup objective_flags();
FlagGroup prior_flags();

Objective objective_from(const Arguments& arguments);

}  // namespace basisfit
