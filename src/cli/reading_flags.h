#pragma once

#include "cli/arguments.h"
#include "table/read_options.h"

namespace basisfit {

FlagGroup reading_flags();
ReadOptions read_options(const Arguments& arguments);

}  // namespace basisfit
