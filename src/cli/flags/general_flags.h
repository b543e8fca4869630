#pragma once

#include "cli/flags/arguments.h"

namespace basisfit {

FlagGroup general_flags();

/// Runs a command within its limits on threads and memory, with a console for its messages.
void run_with_general_flags(void (*command)(const Arguments&), const Arguments& arguments);

}  // namespace basisfit
