#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace basisfit {

/// What a control group allows; infinity where it sets no limit.
struct ContainerLimits {
  double cpus;
  double bytes;
};

/// The tightest limits on the way from `group` up to the root of the hierarchy at `mount`.
ContainerLimits container_limits(const std::filesystem::path& mount, std::filesystem::path group);

/// The cores this process may use, within its container's CPU limit.
std::size_t default_threads();

/// The bytes a job may take: what was set, else half of what the machine or container has.
double memory_limit();
void set_memory_limit(double bytes);

/// Refuses `job` if it needs more than the limit. `remedy` says how to make it smaller.
void require_memory(double bytes, std::string_view job, std::string_view remedy);

}  // namespace basisfit
