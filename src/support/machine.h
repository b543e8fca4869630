#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <istream>
#include <string_view>

namespace basisfit {

/// What a control group allows; infinity where it sets no limit.
struct ContainerLimits {
  double cpus;
  double bytes;
};

/// The tightest limits on the way up from a process's control groups to their roots under `mount`.
/// `membership` is the text of its /proc/PID/cgroup.
ContainerLimits container_limits(const std::filesystem::path& mount, std::istream& membership);

/// The bytes that `ulimit -v` and `ulimit -d` still let this process map; infinity without them.
double free_address_space();

/// The cores that this process may run on.
std::size_t allowed_cores();

/// The same, within its container's CPU limit.
std::size_t default_threads();

/// Gives the heap's free pages back to the system, unless the bytes that were just freed are few.
void release_free_memory(std::size_t freed);

/// The bytes a job may take: what was set, else half of what the machine, the container and
/// `ulimit` allow.
double memory_limit();
void set_memory_limit(double bytes);

/// Refuses `job` if it needs more than the limit. `remedy` says how to make it smaller, and the
/// hint adds a --memory that holds `bytes`.
void require_memory(double bytes, std::string_view job, std::string_view remedy);

/// Runs `work` on no more threads than there is memory for `tasks` of its tasks, and at least one.
void with_room_for(double tasks, const std::function<void()>& work);

}  // namespace basisfit
