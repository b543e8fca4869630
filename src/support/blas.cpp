#include "support/blas.h"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <latch>
#include <thread>
#include <vector>

#include "support/error.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostBlasBuffers = 128;
constexpr double kBlasBufferBytes = 129 << 20;
/// What a thread maps besides: its stack, and its arena of malloc.
constexpr double kThreadBytes = 72 << 20;

/// Each call of OpenBLAS borrows a work buffer from a pool, which maps a new one if none is free.
/// So this multiplies in several threads at once, and returns how many buffers that has mapped.
std::size_t fill_buffer_pool(std::size_t wanted) {
  constexpr int kSide = 128;  // Smaller products take no buffer.
  const std::vector<double> factor(std::size_t{kSide} * kSide);
  const auto multiply = [&](std::vector<double>& product) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, factor.data(),
                kSide, factor.data(), kSide, 0, product.data(), kSide);
  };
  if (wanted == 1) {  // There may be no room for a thread's stack.
    std::vector<double> product(factor.size());
    multiply(product);
    return 1;
  }
  std::latch ready(static_cast<std::ptrdiff_t>(wanted)), start(1);
  std::atomic<bool> is_done = false;
  std::vector<std::jthread> threads;
  threads.reserve(wanted);
  while (threads.size() < wanted) {
    threads.emplace_back([&] {
      std::vector<double> product(factor.size());
      ready.count_down();
      start.wait();
      do multiply(product);
      while (!is_done);
    });
  }
  ready.wait();
  const double before = free_address_space();
  start.count_down();
  std::size_t mapped = 0;
  for (int waits = 0; mapped < wanted && waits < 100; ++waits) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    mapped =
        static_cast<std::size_t>(std::lround((before - free_address_space()) / kBlasBufferBytes));
  }
  is_done = true;
  return mapped;
}

}  // namespace

void set_blas_environment() {
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // The threads are oneTBB's.
#ifdef __x86_64__
  // OpenBLAS knows processors by their model numbers, and gives any that is newer than itself older
  // kernels. The instruction set is a better guide. The user's own choice stays.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl")) {
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
  } else if (__builtin_cpu_is("intel") && __builtin_cpu_supports("avx2")) {
    setenv("OPENBLAS_CORETYPE", "Haswell", 0);
  }
#endif
}

std::optional<Error> lack_of_room_for_blas() {
  const double room = free_address_space();
  if (room >= kBlasBufferBytes) return {};
  return Error(
      fmt::format("the limit on virtual memory leaves {}, and basisfit needs {} to start",
                  byte_size(room), byte_size(kBlasBufferBytes)),
      fmt::format("raise the limit with ulimit -v or ulimit -d; {} bounds what is really used",
                  option::kMemory));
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
  return std::clamp<std::size_t>(fill_buffer_pool(threads), 1, threads);
}

}  // namespace basisfit
