#pragma once

#include "cli/arguments.h"
#include "fit/options.h"

namespace basisfit {

/// The objective in words, for the help.
extern const char* const kObjectiveHelp;

FlagGroup objective_flags();
FlagGroup prior_flags();

Objective objective_from(const Arguments& arguments);

/// "lasso"
std::string solver_name(const Penalty& penalty);

}  // namespace basisfit
