#pragma once

#include <cstddef>

namespace basisfit {

/// Tells OpenBLAS which kernels to use, and to start no threads. It must run before OpenBLAS's own
/// static constructor.
void set_blas_environment();

/// Readies OpenBLAS for calls from up to `threads` threads at once, and returns for how many it
/// has room. It is an error if the limit on the address space leaves room for none.
std::size_t prepare_blas(std::size_t threads);

}  // namespace basisfit
