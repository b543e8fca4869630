#pragma once

#include "cli/flags/arguments.h"
#include "table/read_options.h"

namespace basisfit {

FlagGroup reading_flags();
ReadOptions read_options(const Arguments& arguments);

}  // namespace basisfit
