#include "support/allocation.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <new>

namespace basisfit {

// The block is aligned by hand. One from posix_memalign is too short for the next request of its
// own size once it is freed, so that a loop over large matrices would grow the heap without end.
void* allocate_matrix(std::size_t bytes) {
  // Some kernels sum in an order that depends on the address, up to the width of AVX-512.
  constexpr std::size_t kVector = 64;
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kWorthHugePages = 8 << 20;
  const std::size_t alignment = bytes >= kWorthHugePages ? kPage : kVector;
  auto* block = static_cast<char*>(::operator new(bytes + alignment));
  char* matrix = block + alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
  std::memcpy(matrix - sizeof block, &block, sizeof block);
  if (bytes >= kWorthHugePages) madvise(matrix, bytes, MADV_HUGEPAGE);
  return matrix;
}

void free_matrix(void* matrix) {
  if (matrix == nullptr) return;
  void* block = nullptr;
  std::memcpy(&block, static_cast<char*>(matrix) - sizeof block, sizeof block);
  ::operator delete(block);
}

}  // namespace basisfit
