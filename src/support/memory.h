#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace basisfit {

// Every allocation of the program is counted, be it a matrix or anything else.

/// The bytes a job may take: what was set, else half of what the machine, the container and
/// `ulimit` allow.
double memory_limit();
void set_memory_limit(double bytes);

/// What is allocated now, to within a little for each thread.
double memory_in_use();

/// The rest of the limit.
double free_memory();

/// From now on, an allocation that would pass the limit calls `stop`, which must end the program
/// without allocating. An exception would not do, as destructors allocate too.
void enforce_memory_limit(void (*stop)());

/// Refuses `job` at once if it needs more than the limit, which saves the user a wait and says
/// why. `bytes` must not be more than it really needs. `remedy` says how to make it smaller.
void require_memory(double bytes, std::string_view job, std::string_view remedy);

/// Runs `work` on no more threads than there is room for tasks of this size, and at least one.
void with_room_for(double bytes_each, const std::function<void()>& work);

/// Gives the heap's free pages back to the system, unless the bytes that were just freed are few.
void release_free_memory(std::size_t freed);

/// Never frees it. The system takes millions of blocks back far sooner when the program ends.
void keep_until_exit(std::shared_ptr<const void> object);

/// While it lives, so many bytes do not count. That is for a buffer that is hardly touched.
class UncountedMemory {
 public:
  explicit UncountedMemory(std::int64_t bytes);
  UncountedMemory(const UncountedMemory&) = delete;
  UncountedMemory& operator=(const UncountedMemory&) = delete;
  ~UncountedMemory();

 private:
  std::int64_t bytes_;
};

}  // namespace basisfit
