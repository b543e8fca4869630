#include "select/splits.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "support/machine.h"
#include "support/messages.h"

namespace basisfit {
namespace {

struct Halving {
  std::span<const Summary> folds;
  const std::function<void(std::size_t, const Summary&)>& visit;
  Progress progress;

  /// `outside` is the sum of all but the folds from `first` to `last`.
  void descend(std::size_t first, std::size_t last, Summary& outside) {
    if (last - first == 1) {
      outside.settle();
      tbb::this_task_arena::isolate([&] { visit(first, outside); });
      progress.advance();
      return;
    }
    const std::size_t middle = first + (last - first) / 2;
    const auto half = [&](std::size_t from, std::size_t to) {
      Summary sum = outside;
      for (std::size_t k = first; k < last; ++k) {
        if (k < from || k >= to) sum.add(folds[k]);
      }
      descend(from, to, sum);
    };
    tbb::parallel_invoke([&] { half(first, middle); }, [&] { half(middle, last); });
  }
};

int affordable_threads(std::span<const Summary> folds, const Summary& rest) {
  constexpr double kCopiesToSolve = 4;
  auto rows = static_cast<double>(rest.totals().rows);
  const auto width = static_cast<double>(rest.width());
  double held = 0;
  for (const Summary& fold : folds) {
    rows += static_cast<double>(fold.totals().rows);
    held += width * std::min(width, static_cast<double>(fold.totals().rows));
  }
  const double one = width * std::min(rows, width);
  const double partial_sums = rows > width ? std::log2(static_cast<double>(folds.size())) : 0;
  const double spare = memory_limit() / sizeof(double) - held - kCopiesToSolve * one;
  return static_cast<int>(std::clamp<double>(spare / ((kCopiesToSolve + partial_sums) * one), 1,
                                             tbb::this_task_arena::max_concurrency()));
}

}  // namespace

void for_each_training_set(std::span<const Summary> folds, const Summary& rest,
                           const std::function<void(std::size_t, const Summary&)>& visit) {
  Halving halving{folds, visit, Progress("folds", folds.size())};
  Summary outside = rest;
  const auto start = [&] { halving.descend(0, folds.size(), outside); };
  const int threads = affordable_threads(folds, rest);
  if (threads == tbb::this_task_arena::max_concurrency()) return start();
  tbb::task_arena(threads).execute(start);
}

}  // namespace basisfit
