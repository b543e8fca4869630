#include "support/allocation.h"

#include <cstdint>
#include <cstring>
#include <new>

namespace basisfit {

// The block is aligned by hand. One from posix_memalign is too short for the next request of its
// own size once it is freed, so that a loop over large matrices would grow the heap without end.
void* allocate_matrix(std::size_t bytes) {
  // Some kernels sum in an order that depends on the address, up to the width of AVX-512.
  constexpr std::size_t kVector = 64;
  auto* block = static_cast<char*>(::operator new(bytes + kVector));
  char* matrix = block + kVector - reinterpret_cast<std::uintptr_t>(block) % kVector;
  std::memcpy(matrix - sizeof block, &block, sizeof block);

  return matrix;
}

void free_matrix(void* matrix) {
  if (matrix == nullptr) return;
  void* block = nullptr;
  std::memcpy(&block, static_cast<char*>(matrix) - sizeof block, sizeof block);
  ::operator delete(block);
}

}  // namespace basisfit
