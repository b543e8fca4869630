#include "cli/general_flags.h"

#include <fmt/format.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "fit/shards.h"
#include "report/console.h"
#include "summary/shard_file.h"
#include "support/blas.h"
#include "support/machine.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// "512M", "1.5 GiB" or a number of bytes. Each unit is 1024 of the one before.
double memory_size(const Arguments& arguments) {
  constexpr std::string_view kUnits = "kmgt";
  std::string text = folded(*arguments.text("--memory"));
  for (const char suffix : {'b', 'i'}) {
    if (text.ends_with(suffix)) text.pop_back();
  }
  const std::size_t unit = text.empty() ? kUnits.npos : kUnits.find(text.back());
  if (unit != kUnits.npos) text.pop_back();
  const double amount = typed_number(trimmed(text)).value_or(0);
  if (!(amount > 0)) arguments.reject("--memory", "a size such as 500M or 4G");
  return unit == kUnits.npos ? amount : std::ldexp(amount, 10 * static_cast<int>(unit + 1));
}

}  // namespace

FlagGroup general_flags() {
  return {"General",
          {{"--threads", "N", "Threads (default: the cores available)"},
           {"--memory", "SIZE", "Limit, such as 4G (default: half of all)"},
           {"--strict", "", "A warning is an error, and nothing is saved"},
           {"--quiet", "", "No notes or progress; warnings stay"},
           {"--verbose", "", "What was detected, methods and times"}}};
}

void run_command(const Command& command, const Arguments& arguments) {
  constexpr std::uint64_t kMostThreads = 4096;
  arguments.exclude("--quiet", {"--verbose"});
  const Verbosity loud = arguments.has("--verbose") ? Verbosity::verbose : Verbosity::normal;
  const Console console(arguments.has("--quiet") ? Verbosity::quiet : loud);
  set_strict(arguments.has("--strict"));
  if (arguments.has("--memory")) set_memory_limit(memory_size(arguments));
  const auto asked = arguments.whole("--threads", 1, kMostThreads);
  const std::size_t threads = prepare_blas(asked ? *asked : default_threads());
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  detail("using up to " + counted(threads, "thread"));
  command.run(arguments);
}

FlagGroup output_flags(std::vector<Flag> own) {
  own.push_back({"--format",
                 "NAME",
                 "table at a terminal, else csv; tsv, json",
                 {"csv", "tsv", "json", "table"}});
  own.push_back({"--verbatim", "", "Do not guard text that looks like a formula"});
  return {"Output", std::move(own)};
}

TableStyle table_style(const Arguments& arguments) {
  return {arguments.choice<Format>("--format"), arguments.has("--verbatim")};
}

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

void require_distinct(const Arguments& arguments, const std::vector<std::string>& output_flags,
                      std::vector<std::string> input_paths,
                      const std::vector<std::string>& input_flags) {
  for (const std::string& flag : input_flags) {
    if (arguments.has(flag)) input_paths.push_back(*arguments.text(flag));
  }
  if (std::ranges::count(input_paths, "-") > 1) {
    throw UsageError("standard input (-) can be read only once", "name a file for the other input");
  }
  std::vector<NamedOutput> outputs;
  for (const std::string& flag : output_flags) {
    if (arguments.has(flag)) outputs.push_back({flag, *arguments.text(flag)});
  }
  require_distinct(outputs, input_paths);
}

}  // namespace basisfit
