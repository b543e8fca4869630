#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>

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

/// All that the machine, the container and `ulimit` allow, as of the first call.
double available_memory();

/// The bytes that this process has in memory now, but for those of files.
double resident_memory();

}  // namespace basisfit
