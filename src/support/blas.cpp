#include "support/blas.h"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "support/error.h"
#include "support/machine.h"
#include "support/text.h"

// OpenBLAS's pool of work buffers, of which each call borrows one.
extern "C" void* blas_memory_alloc(int);
extern "C" void blas_memory_free(void*);

namespace basisfit {
namespace {

constexpr std::size_t kMostBlasBuffers = 128;
constexpr double kBlasBufferBytes = 129 << 20;
/// What a thread maps besides: its stack, and its arena of malloc.
constexpr double kThreadBytes = 72 << 20;

}  // namespace

void set_blas_environment() {
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // The threads are oneTBB's.
#ifdef __x86_64__
  // OpenBLAS knows Intel's processors by their model numbers, and gives any that is newer than
  // itself the SSE3 kernels. The instruction set is a better guide. The user's own choice stays.
  __builtin_cpu_init();
  if (!__builtin_cpu_is("intel") || !__builtin_cpu_supports("avx2")) return;
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 0);
#endif
}

std::optional<Error> lack_of_room_for_blas() {
  const double room = free_address_space();
  if (room >= kBlasBufferBytes) return {};
  return Error(fmt::format("the limit on virtual memory leaves {}, and basisfit needs {} to start",
                           byte_size(room), byte_size(kBlasBufferBytes)),
               "raise the limit with ulimit -v or ulimit -d; --memory bounds what is really used");
}

// When OpenBLAS cannot map a buffer, it tries again for ever. So where the address space is
// limited, all buffers are mapped before anything else takes their room; the pool keeps them.
std::size_t prepare_blas(std::size_t threads) {
  openblas_set_num_threads(1);
  threads = std::min(threads, kMostBlasBuffers);
  const double room = free_address_space();
  if (std::isinf(room)) return threads;
  if (const auto refusal = lack_of_room_for_blas()) throw Error(*refusal);
  const double affordable = room / 2 / (kBlasBufferBytes + kThreadBytes);
  threads = static_cast<std::size_t>(std::clamp(affordable, 1.0, static_cast<double>(threads)));
  std::vector<void*> buffers(threads);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);
  return threads;
}

}  // namespace basisfit
