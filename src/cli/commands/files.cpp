#include "cli/commands/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "fit/data/shards.h"
#include "report/output.h"
#include "summary/shards/shard_file.h"
#include "support/error.h"
#include "support/messages.h"

namespace basisfit {

std::vector<std::string> data_paths(const Arguments& arguments, std::size_t first_operand) {
  if (arguments.operands.size() > first_operand) {
    return {arguments.operands.begin() + first_operand, arguments.operands.end()};
  }
  if (isatty(STDIN_FILENO) == 0) return {"-"};
  throw UsageError(
      "there is no data: name a file, or pipe one in",
      fmt::format("usage: basisfit {0} {1}[DATA...] [FLAGS]; basisfit {0} --help lists the flags",
                  arguments.command, first_operand > 0 ? "MODEL " : ""));
}

Sources open_sources(const std::vector<std::string>& paths) {
  Sources sources;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    sources.push_back(std::make_shared<Source>(path));
    const bool repeated = !seen.insert(std::filesystem::path(path).lexically_normal()).second;
    if (repeated && !is_summary(*sources.back()))
      warn(path + " is named twice, so its rows count twice");
  }
  return sources;
}

Sources open_tables(const std::vector<std::string>& paths) {
  Sources sources = open_sources(paths);
  if (!are_summaries(sources)) return sources;
  throw Error(sources.front()->name() + " is a summary, and this command needs rows",
              "only fit, path and merge take summaries");
}

void require_distinct(const Arguments& arguments, const std::vector<Flag>& output_flags,
                      std::vector<std::string> input_paths, const std::vector<Flag>& input_flags) {
  for (const Flag& flag : input_flags) {
    if (arguments.has(flag)) input_paths.push_back(*arguments.text(flag));
  }
  if (std::ranges::count(input_paths, "-") > 1) {
    throw UsageError("standard input (-) can be read only once", "name a file for the other input");
  }
  std::vector<NamedOutput> outputs;
  for (const Flag& flag : output_flags) {
    if (arguments.has(flag)) outputs.push_back({flag.name(), *arguments.text(flag)});
  }
  require_distinct(outputs, input_paths);
}

std::string model_operand(const Arguments& arguments) {
  if (!arguments.operands.empty()) return arguments.operands.front();
  throw UsageError(fmt::format("{0} needs a model: basisfit {0} MODEL", arguments.command),
                   "basisfit fit --save-model FILE writes one");
}

}  // namespace basisfit
