#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/commands/summary_output.h"
#include "cli/flags/general_flags.h"
#include "fit/data/shards.h"

namespace basisfit {
namespace {

void run_merge(const Arguments& arguments) {
  const std::vector<std::string> paths = data_paths(arguments);
  Output output = open_summary_output(arguments, paths);
  output.write(merged_file_of(open_sources(paths)));
  output.commit();
}

}  // namespace

Command merge_command() {
  return {"merge",
          "SUMMARY...",
          "Add summaries up",
          "They must have the same terms and folds, and no rows may come twice.",
          {summary_output_flags(), general_flags()},
          {"basisfit merge part*.sum -o all.sum"},
          run_merge};
}

}  // namespace basisfit
