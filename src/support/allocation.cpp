#include "support/allocation.h"

#include <sys/mman.h>

#include <cstdlib>

namespace basisfit {

void* allocate_matrix(std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  // Some kernels sum in an order that depends on the address, up to the width of AVX-512.
  constexpr std::size_t kVector = 64;
  const bool large = bytes >= 4 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePage : (bytes >= 1024 ? kVector : 16), bytes) != 0) {
    return nullptr;
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace basisfit
