#pragma once

#include <cstddef>

namespace basisfit {

/// Armadillo's allocator. A large matrix asks for huge pages,
/// without which page faults are a third of a wide fit's time.
void* allocate_matrix(std::size_t bytes);
void free_matrix(void* matrix);

}  // namespace basisfit
