#pragma once

// Comes before Highway's headers in a file named *_simd.cpp, which Highway compiles once for each
// instruction set. `BASISFIT_DISPATCH(f)(arguments)` then calls the right copy of f.
//
// Highway's own dispatch is in libhwy.so, and Debian 12's calibrates a timer whenever it is loaded.
// Those 10 ms are longer than a small fit, so only the headers are used.

#include "support/instruction_set.h"

#define HWY_IS_DEBUG_BUILD 0  // Its assertions are in the library too.
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
// The kernels keep vectors in arrays, which SVE's cannot be. Those processors have NEON too.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

#define BASISFIT_DISPATCH(f)                                  \
  ::basisfit::choose_copy<decltype(&HWY_STATIC_DISPATCH(f))>( \
      &HWY_STATIC_DISPATCH(f), HWY_CHOOSE_SSE4(f), HWY_CHOOSE_AVX2(f), HWY_CHOOSE_AVX3(f))

namespace basisfit {

/// A copy is null if the compiler's own baseline is better than its instruction set.
template <class Function>
Function choose_copy(Function baseline, Function sse4, Function avx2, Function avx512) {
  const Function copies[] = {baseline, sse4, avx2, avx512};
  const Function chosen = copies[static_cast<int>(instruction_set())];
  return chosen != nullptr ? chosen : baseline;
}

}  // namespace basisfit
