#include "support/machine.h"

#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// The number that is word `index` of a file, or 0.
double number_in(const std::filesystem::path& file, int index) {
  std::ifstream in(file);
  double value = 0;
  for (int i = 0; i <= index; ++i) in >> value;
  return in ? value : 0;
}

/// "max", −1 and no file all mean no limit.
double limit_in(const std::filesystem::path& file, int index = 0) {
  const double value = number_in(file, index);
  return value > 0 ? value : kUnlimited;
}

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

const ContainerLimits& own_limits() {
  static const ContainerLimits limits = [] {
    std::ifstream membership("/proc/self/cgroup");
    return container_limits("/sys/fs/cgroup", membership);
  }();
  return limits;
}

/// All that the machine, the container and `ulimit` allow, as of the first call.
double available_memory() {
  static const double bytes = std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
                                        own_limits().bytes, free_address_space()});
  return bytes;
}

/// A size for --memory that is at least `bytes`: "37M", "12G".
std::string memory_argument(double bytes) {
  const bool large = bytes > 0x1p33;
  return fmt::format("{:.0f}{}", std::ceil(bytes / (large ? 0x1p30 : 0x1p20)), large ? 'G' : 'M');
}

std::atomic<double> chosen_memory_limit = 0;

}  // namespace

ContainerLimits container_limits(const std::filesystem::path& mount, std::istream& membership) {
  ContainerLimits limits{kUnlimited, kUnlimited};
  // fmin skips the NaN of unlimited / unlimited.
  const auto tighten = [](double& limit, double other) { limit = std::fmin(limit, other); };
  // A line is NUMBER:CONTROLLERS:/GROUP. Version 2 lists no controllers, and version 1 mounts each
  // in a folder of its name.
  for (std::string line; std::getline(membership, line);) {
    const std::vector<std::string> controllers = split_list(split_list(line, ':').at(1));
    const auto has = [&](const char* name) { return std::ranges::count(controllers, name) > 0; };
    for (std::filesystem::path group = line.substr(line.find(":/") + 2);;
         group = group.parent_path()) {
      if (has("")) {
        const auto cpu = mount / group / "cpu.max";
        tighten(limits.cpus, limit_in(cpu) / limit_in(cpu, 1));
        tighten(limits.bytes, limit_in(mount / group / "memory.max"));
      }
      if (has("cpu")) {
        tighten(limits.cpus, limit_in(mount / "cpu" / group / "cpu.cfs_quota_us") /
                                 limit_in(mount / "cpu" / group / "cpu.cfs_period_us"));
      }
      if (has("memory")) {
        tighten(limits.bytes, limit_in(mount / "memory" / group / "memory.limit_in_bytes"));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return limits;
}

double free_address_space() {
  double room = kUnlimited;
  // Each limit, and the word of statm that counts the pages under it.
  for (const auto& [resource, word] : {std::pair{RLIMIT_AS, 0}, {RLIMIT_DATA, 5}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const double mapped = number_in("/proc/self/statm", word) * page_bytes();
    room = std::min(room, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return room;
}

std::size_t allowed_cores() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

std::size_t default_threads() {
  const auto cores = static_cast<double>(allowed_cores());
  return static_cast<std::size_t>(std::clamp(std::ceil(own_limits().cpus), 1.0, cores));
}

void release_free_memory([[maybe_unused]] std::size_t freed) {
#ifdef __GLIBC__
  constexpr std::size_t kWorthReleasing = 2 << 20;
  if (freed >= kWorthReleasing) malloc_trim(0);
#endif
}

double memory_limit() {
  return chosen_memory_limit > 0 ? chosen_memory_limit.load() : available_memory() / 2;
}

void set_memory_limit(double bytes) { chosen_memory_limit = bytes; }

void require_memory(double bytes, std::string_view job, std::string_view remedy) {
  if (bytes <= memory_limit()) return;
  const std::string_view where = bytes <= available_memory() ? "" : " where that much is available";
  throw Error(fmt::format("{} needs about {} of memory, and the limit is {}", job, byte_size(bytes),
                          byte_size(memory_limit())),
              fmt::format("{}, or raise the limit with {} {}{}", remedy, option::kMemory,
                          memory_argument(bytes), where));
}

void with_room_for(double tasks, const std::function<void()>& work) {
  if (!(tasks < tbb::this_task_arena::max_concurrency())) return work();
  tbb::task_arena(static_cast<int>(std::max(tasks, 1.0))).execute(work);
}

}  // namespace basisfit
