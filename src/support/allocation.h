#pragma once

#include <cstddef>

namespace basisfit {

/// Armadillo's allocator. Its matrices count towards the limit on memory.
void* allocate_matrix(std::size_t bytes);
void free_matrix(void* matrix);

}  // namespace basisfit
