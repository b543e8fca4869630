#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstddef>

namespace basisfit {

/// Calls `visit(first, end)` on stretches that cover the items, each of which has `size` numbers.
/// Little work starts no thread. While it waits, the caller takes up no other task, so it may hold
/// a lock.
template <class Visit>
void in_stretches(std::size_t items, std::size_t size, const Visit& visit) {
  constexpr std::size_t kNumbersPerStretch = 1 << 16;
  if (items * size <= 8 * kNumbersPerStretch) return visit(0, items);
  const tbb::blocked_range<std::size_t> all(0, items, 1 + kNumbersPerStretch / size);
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(all, [&](const auto& some) { visit(some.begin(), some.end()); }); });
}

}  // namespace basisfit
