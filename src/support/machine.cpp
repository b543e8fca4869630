#include "support/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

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

double available_memory() {
  static const double bytes = std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
                                        own_limits().bytes, free_address_space()});
  return bytes;
}

double resident_memory() {
  return (number_in("/proc/self/statm", 1) - number_in("/proc/self/statm", 2)) * page_bytes();
}

}  // namespace basisfit
