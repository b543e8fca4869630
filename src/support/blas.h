#pragma once

#include <cstddef>
#include <optional>

#include "support/error.h"

namespace basisfit {

/// Tells OpenBLAS which kernels to use, and to start no threads. It must run before OpenBLAS's own
/// static constructor.
void set_blas_environment();

/// Why OpenBLAS would wait for ever for its first work buffer, if it would. Newer releases map one
/// in their static constructor, where nothing can be thrown, so this too runs before it.
std::optional<Error> lack_of_room_for_blas();

/// Readies OpenBLAS for calls from up to `threads` threads at once, and returns for how many it
/// has room. It is an error if the limit on the address space leaves room for none.
std::size_t prepare_blas(std::size_t threads);

}  // namespace basisfit
