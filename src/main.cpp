#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "cli/flags/spelling.h"
#include "cli/program.h"
#include "report/console.h"
#include "report/signals.h"
#include "support/blas.h"

namespace {

// Linked statically, OpenBLAS starts after this.
[[gnu::constructor(101)]] void before_libraries() {
  basisfit::set_spelling(basisfit::as_flag);
  basisfit::set_blas_environment();
  if (const auto refusal = basisfit::lack_of_room_for_blas()) {
    basisfit::print_error(*refusal);
    _exit(1);
  }
}

/// After `2>&-`, the next file to be opened would become standard error, and get the messages. So a
/// closed stream is opened on /dev/null, the wrong way round: using it fails as it would have.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Blocks of a few megabytes come and go all the time; keeping them spares their page faults.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_MXFAST, 0);  // Spare small blocks are kept in support/memory.cpp.
#endif
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_streams();
  keep_freed_memory();
  basisfit::handle_signals();
  return basisfit::run_program({argv + 1, argv + argc});
}
