#include <cblas.h>
#include <malloc.h>

#include <cstdlib>

#include "cli/program.h"
#include "report/signals.h"

namespace {

// The threads are oneTBB's. Linked statically, OpenBLAS reads this before it starts a pool.
[[gnu::constructor(101)]] void keep_blas_single_threaded() {
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

/// Blocks of a few megabytes come and go all the time; keeping them spares their page faults.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  openblas_set_num_threads(1);
  keep_freed_memory();
  basisfit::handle_signals();
  return basisfit::run_program({argv + 1, argv + argc});
}
