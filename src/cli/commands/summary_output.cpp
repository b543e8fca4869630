#include "cli/commands/summary_output.h"

#include "cli/commands/files.h"
#include "support/error.h"

namespace basisfit {
namespace flag {
const Flag kOutput{"-o,--output", "FILE", "The summary; - is standard output (required)"};
}  // namespace flag

FlagGroup summary_output_flags() { return {"Output", {flag::kOutput}}; }

Output open_summary_output(const Arguments& arguments, const std::vector<std::string>& inputs,
                           const std::vector<Flag>& input_flags) {
  if (!arguments.has(flag::kOutput)) {
    throw UsageError(arguments.command + " needs -o FILE", "-o - writes to standard output");
  }
  require_distinct(arguments, {flag::kOutput}, inputs, input_flags);
  Output output(*arguments.text(flag::kOutput));
  if (output.is_terminal()) {
    throw UsageError("-o: a summary is not text, and this is a terminal",
                     "name a file, or pipe it");
  }
  return output;
}

}  // namespace basisfit
