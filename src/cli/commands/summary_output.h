#pragma once

#include "cli/flags/arguments.h"
#include "report/output.h"

namespace basisfit {

FlagGroup summary_output_flags();

/// The file after -o, which must be none of the inputs, nor a terminal.
Output open_summary_output(const Arguments& arguments, const std::vector<std::string>& inputs,
                           const std::vector<Flag>& input_flags = {});

}  // namespace basisfit
