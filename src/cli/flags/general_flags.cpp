#include "cli/flags/general_flags.h"

#include <tbb/global_control.h>

#include <cmath>
#include <optional>

#include "report/console.h"
#include "report/signals.h"
#include "support/blas.h"
#include "support/machine.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace flag {
const Flag kThreads{"--threads", "N", "Threads (default: the cores available)"};
const Flag kMemory{"--memory", "SIZE", "Limit, such as 4G (default: half of all)"};
const Flag kStrict{"--strict", "", "A warning is an error, and nothing is saved"};
const Flag kQuiet{"--quiet", "", "No notes or progress; warnings stay"};
const Flag kVerbose{"--verbose", "", "What was detected, methods and times"};
}  // namespace flag

namespace {

/// "512M", "1.5 GiB" or a number of bytes. Each unit is 1024 of the one before.
double memory_size(const Arguments& arguments) {
  constexpr std::string_view kUnits = "kmgt";
  std::string text = folded(*arguments.text(flag::kMemory));
  for (const char suffix : {'b', 'i'}) {
    if (text.ends_with(suffix)) text.pop_back();
  }
  const std::size_t unit = text.empty() ? kUnits.npos : kUnits.find(text.back());
  if (unit != kUnits.npos) text.pop_back();
  const double amount = typed_number(trimmed(text)).value_or(0);
  if (!(amount > 0)) arguments.reject(flag::kMemory, "a size such as 500M or 4G");
  return unit == kUnits.npos ? amount : std::ldexp(amount, 10 * static_cast<int>(unit + 1));
}

}  // namespace

FlagGroup general_flags() {
  return {"General", {flag::kThreads, flag::kMemory, flag::kStrict, flag::kQuiet, flag::kVerbose}};
}

void run_with_general_flags(void (*command)(const Arguments&), const Arguments& arguments) {
  constexpr std::uint64_t kMostThreads = 4096;
  arguments.exclude(flag::kQuiet, {flag::kVerbose});
  const Verbosity loud = arguments.has(flag::kVerbose) ? Verbosity::verbose : Verbosity::normal;
  const Console console(arguments.has(flag::kQuiet) ? Verbosity::quiet : loud);
  set_strict(arguments.has(flag::kStrict));
  if (arguments.has(flag::kMemory)) set_memory_limit(memory_size(arguments));
  stop_at_memory_limit();
  const auto asked = arguments.whole(flag::kThreads, 1, kMostThreads);
  const std::size_t threads = prepare_blas(asked ? *asked : default_threads());
  // oneTBB takes all cores by itself, and a small fit is done sooner if it never starts.
  std::optional<tbb::global_control> limit;
  if (threads != allowed_cores())
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  detail("using up to " + counted(threads, "thread"));
  command(arguments);
}

}  // namespace basisfit
