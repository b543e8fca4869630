#pragma once

// Compiles a function's loops for wide vector instructions too, and picks at run time. Every
// version gives the same bits, since sums are not reordered and multiply-adds are not fused.
#if defined(__x86_64__) && !defined(__clang__)
#define BASISFIT_VECTORIZED [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define BASISFIT_VECTORIZED
#endif
