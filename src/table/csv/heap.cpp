#include "table/csv/heap.h"

#include <malloc.h>
#include "support/machine.h"
#include "support/memory.h"

namespace basisfit {

#ifdef __GLIBC__

// A LineReader reserves 48 MiB, more than any threshold for mapping can be, so mapping is turned
// off. The thresholds are those that glibc moves towards by itself until one of them is set.
HeapReuse::HeapReuse() {
  mallopt(M_MMAP_MAX, 0);
  // Else a thread's heap grows page by page. The destructor leaves this as it is.
  mallopt(M_TOP_PAD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

HeapReuse::~HeapReuse() {
  constexpr int kUsualMappings = 65536;
  mallopt(M_MMAP_MAX, kUsualMappings);
  // A little is better left for what comes next.
  constexpr double kWorthReturning = 64 << 20;
  if (resident_memory() - memory_in_use() > kWorthReturning) malloc_trim(0);
}

#else

HeapReuse::HeapReuse() = default;
HeapReuse::~HeapReuse() = default;

#endif

}  // namespace basisfit
