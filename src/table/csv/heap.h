#pragma once

namespace basisfit {

/// While it lives, the allocator keeps freed memory for reuse instead of unmapping it.
/// Every chunk takes and frees the same large buffers, and faulting their pages in anew would
/// cost half as much again as parsing them.
class HeapReuse {
 public:
  HeapReuse();
  HeapReuse(const HeapReuse&) = delete;
  HeapReuse& operator=(const HeapReuse&) = delete;
  ~HeapReuse();
};

}  // namespace basisfit
