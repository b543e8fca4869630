#include "support/memory.h"

#include <malloc.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include "support/error.h"
#include "support/machine.h"
#include "support/option.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// What reading a few chunks takes, even under the lowest limit.
constexpr double kBytesToRead = 16 << 20;

std::atomic<double> chosen_limit = 0;
std::atomic<std::int64_t> in_use = 0;
std::atomic<void (*)()> on_limit = nullptr;

#ifndef BASISFIT_SANITIZE  // The sanitizers need their own operator new.
/// A thread's changes reach the count in steps, so that threads do not contend for it.
constexpr std::int64_t kStepOfCount = 1 << 17;
thread_local std::int64_t not_yet_counted = 0, since_last_look = 0;

void count(std::int64_t bytes) {
  not_yet_counted += bytes;
  if (std::abs(not_yet_counted) < kStepOfCount) return;
  const std::int64_t change = std::exchange(not_yet_counted, 0), total = in_use += change;
  void (*const stop)() = on_limit;
  if (change < 0 || stop == nullptr) return;
  const double most = chosen_limit + kBytesToRead;
  if (static_cast<double>(total) > most) stop();
  // What was freed stays with the process, and may not suit the requests that follow.
  if (static_cast<double>(since_last_look += change) < most / 32) return;
  since_last_look = 0;
  if (resident_memory() + static_cast<double>(change) > most) release_free_memory(SIZE_MAX);
}

/// With the allocator's own word in front of it.
std::int64_t size_of(void* block) {
  return static_cast<std::int64_t>(malloc_usable_size(block) + sizeof(std::size_t));
}

/// A small fit takes and frees hundreds of small blocks, which in malloc is a quarter of its time,
/// and more if another thread frees them. So each thread keeps some of each size for itself. They
/// stay counted.
struct SpareBlocks {
  static constexpr std::size_t kStep = 16, kLargest = 4096;
  // Each size may always keep the first so many bytes, and more while all have under the second.
  static constexpr std::size_t kOwnBytes = 8 << 10, kSharedBytes = 256 << 10;
  void* first;  ///< Each holds the address of the next.
  std::size_t count;
};
thread_local std::size_t spare_steps = 0;
thread_local std::array<SpareBlocks, SpareBlocks::kLargest / SpareBlocks::kStep + 1>
    spare_by_size{};

std::size_t steps_for(std::size_t bytes) {
  return bytes == 0 ? 1 : (bytes - 1) / SpareBlocks::kStep + 1;
}

/// Without huge pages, page faults are a third of a wide fit's time. The start of a block keeps
/// small ones, as it may be all that is ever used. A job that holds much also asks for the page
/// after a block, into which its heap will grow.
void ask_for_huge_pages(void* block, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  thread_local std::uintptr_t last_asked = 0;
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t skipped = kHugePage - start % kHugePage;
  if (bytes >= 2 * kHugePage) {
    madvise(static_cast<char*>(block) + skipped, bytes - skipped, MADV_HUGEPAGE);
  } else if (not_yet_counted == 0 && in_use > (4 << 20) &&
             std::exchange(last_asked, start + skipped) != start + skipped) {
    madvise(static_cast<char*>(block) + skipped, 2 * kHugePage, MADV_HUGEPAGE);
  }
}

// A block is counted before any of its pages is touched.
void* take_block(std::size_t bytes) {
  if (const std::size_t steps = steps_for(bytes); steps < spare_by_size.size()) {
    SpareBlocks& spare = spare_by_size[steps];
    if (spare.count > 0) {
      --spare.count;
      spare_steps -= steps;
      return std::exchange(spare.first, *static_cast<void**>(spare.first));
    }
    bytes = steps * SpareBlocks::kStep;
  }
  void* const block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  count(size_of(block));
  ask_for_huge_pages(block, bytes);
  return block;
}

void give_back(void* block, std::size_t steps) {
  if (steps < spare_by_size.size() &&
      (spare_steps < SpareBlocks::kSharedBytes / SpareBlocks::kStep ||
       spare_by_size[steps].count * steps < SpareBlocks::kOwnBytes / SpareBlocks::kStep)) {
    spare_steps += steps;
    ++spare_by_size[steps].count;
    *static_cast<void**>(block) = std::exchange(spare_by_size[steps].first, block);
    return;
  }
  count(-size_of(block));
  std::free(block);
}
#endif

}  // namespace

double memory_limit() { return chosen_limit > 0 ? chosen_limit.load() : available_memory() / 2; }

void set_memory_limit(double bytes) { chosen_limit = bytes; }

double memory_in_use() { return static_cast<double>(std::max<std::int64_t>(in_use, 0)); }

double free_memory() { return std::max(memory_limit() - memory_in_use(), 0.0); }

void enforce_memory_limit(void (*stop)()) {
  chosen_limit = memory_limit();
  on_limit = stop;
}

void require_memory(double bytes, std::string_view job, std::string_view remedy) {
  if (bytes <= memory_limit()) return;
  throw Error(fmt::format("{} needs at least {} of memory, and the limit is {}", job,
                          byte_size(bytes), byte_size(memory_limit())),
              fmt::format("{}, or raise the limit with {}", remedy, option::kMemory));
}

void with_room_for(double bytes_each, const std::function<void()>& work) {
  const double tasks = free_memory() / bytes_each;
  if (!(tasks < tbb::this_task_arena::max_concurrency())) return work();
  tbb::task_arena(static_cast<int>(std::max(tasks, 1.0))).execute(work);
}

void release_free_memory([[maybe_unused]] std::size_t freed) {
#ifdef __GLIBC__
  constexpr std::size_t kWorthReleasing = 2 << 20;
  if (freed >= kWorthReleasing) malloc_trim(0);
#endif
}

void keep_until_exit(std::shared_ptr<const void> object) {
  static auto* const kept = new std::vector<std::shared_ptr<const void>>;
  kept->push_back(std::move(object));
}

UncountedMemory::UncountedMemory(std::int64_t bytes) : bytes_(bytes) { in_use -= bytes_; }
UncountedMemory::~UncountedMemory() { in_use += bytes_; }

}  // namespace basisfit

#ifndef BASISFIT_SANITIZE
// The library's other forms call these.
[[gnu::noinline]] void* operator new(std::size_t bytes) { return basisfit::take_block(bytes); }

[[gnu::noinline]] void operator delete(void* block, std::size_t bytes) noexcept {
  if (block != nullptr) basisfit::give_back(block, basisfit::steps_for(bytes));
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block != nullptr)
    basisfit::give_back(block, malloc_usable_size(block) / basisfit::SpareBlocks::kStep);
}
#endif
