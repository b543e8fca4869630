#include "cli/summary_output.h"

#include "cli/general_flags.h"
#include "support/error.h"

namespace basisfit {

FlagGroup summary_output_flags() {
  return {"Output", {{"-o,--output", "FILE", "The summary; - is standard output (required)"}}};
}

Output open_summary_output(const Arguments& arguments, const std::vector<std::string>& inputs) {
  if (!arguments.has("--output")) {
    throw UsageError(arguments.command + " needs -o FILE", "-o - writes to standard output");
  }
  require_distinct(arguments, {"--output"}, inputs, {"--like"});
  Output output(*arguments.text("--output"));
  if (output.is_terminal()) {
    throw UsageError("-o: a summary is not text, and this is a terminal",
                     "name a file, or pipe it");
  }
  return output;
}

}  // namespace basisfit
