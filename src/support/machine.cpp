#include "support/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// The positive number that is word `index` of a file. "max", −1 and no file all mean no limit.
double limit_in(const std::filesystem::path& file, int index = 0) {
  std::ifstream in(file);
  double value = 0;
  for (int i = 0; i <= index; ++i) in >> value;
  return in && value > 0 ? value : kUnlimited;
}

const ContainerLimits& own_limits() {
  static const ContainerLimits limits = [] {
    std::ifstream groups("/proc/self/cgroup");
    std::string group;
    for (std::string line; std::getline(groups, line);) {
      if (line.starts_with("0::/")) group = line.substr(4);
    }
    return container_limits("/sys/fs/cgroup", group);
  }();
  return limits;
}

std::atomic<double> chosen_memory_limit = 0;

}  // namespace

ContainerLimits container_limits(const std::filesystem::path& mount, std::filesystem::path group) {
  // Version 1 has a folder per controller. fmin skips the NaN of unlimited / unlimited.
  ContainerLimits limits{std::fmin(kUnlimited, limit_in(mount / "cpu/cpu.cfs_quota_us") /
                                                   limit_in(mount / "cpu/cpu.cfs_period_us")),
                         limit_in(mount / "memory/memory.limit_in_bytes")};
  for (;; group = group.parent_path()) {
    const auto cpu = mount / group / "cpu.max";
    limits.cpus = std::fmin(limits.cpus, limit_in(cpu) / limit_in(cpu, 1));
    limits.bytes = std::fmin(limits.bytes, limit_in(mount / group / "memory.max"));
    if (!group.has_relative_path()) return limits;
  }
}

std::size_t default_threads() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const auto cores =
      static_cast<double>(known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
  return static_cast<std::size_t>(std::clamp(std::ceil(own_limits().cpus), 1.0, cores));
}

double memory_limit() {
  if (chosen_memory_limit > 0) return chosen_memory_limit;
  static const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(installed, own_limits().bytes) / 2;
}

void set_memory_limit(double bytes) { chosen_memory_limit = bytes; }

void require_memory(double bytes, std::string_view job, std::string_view remedy) {
  if (bytes <= memory_limit()) return;
  throw Error(fmt::format("{} needs about {} of memory, and the limit is {}", job, byte_size(bytes),
                          byte_size(memory_limit())),
              fmt::format("{}, or raise the limit with --memory", remedy));
}

}  // namespace basisfit
