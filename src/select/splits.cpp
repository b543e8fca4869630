#include "select/splits.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "estimate/estimator.h"
#include "support/machine.h"
#include "support/messages.h"

namespace basisfit {
namespace {

struct Halving {
  const Summaries& shared;
  std::span<const Split> splits;
  const std::function<void(std::size_t, Summary)>& visit;
  Progress progress;

  /// Visits the splits from `first` up to `last`, which all train on the keys `summed` in `sum`.
  void descend(std::size_t first, std::size_t last, const KeySet& summed, Summary sum) {
    KeySet common = KeySet::training();
    for (std::size_t k = first; k < last; ++k) {
      common = common & (splits[k].own == nullptr ? splits[k].training : KeySet());
    }
    for (const Summary* summary : (common - summed).among(shared)) sum.add(*summary);
    if (last - first > 1) {
      const std::size_t middle = first + (last - first) / 2;
      // The sum lives until both halves have copied it. The last task, the smaller, starts first.
      auto for_smaller = std::make_shared<const Summary>(std::move(sum));
      auto for_larger = for_smaller;
      const auto visit_half = [&](std::size_t from, std::size_t to, auto& whole) {
        Summary own = *whole;
        whole.reset();
        descend(from, to, common, std::move(own));
      };
      return tbb::parallel_invoke([&] { visit_half(middle, last, for_larger); },
                                  [&] { visit_half(first, middle, for_smaller); });
    }
    const Split& split = splits[first];
    if (split.own != nullptr) sum = sum_of(split.own->summaries, split.training);
    sum.finish();
    tbb::this_task_arena::isolate([&] { visit(first, std::move(sum)); });
    progress.advance();
  }
};

int affordable_threads(const Summaries& summaries, std::size_t splits) {
  double rows = 0;
  double held = 0;
  const auto width = static_cast<double>(summaries.begin()->second.width());
  for (const auto& [key, summary] : summaries) {
    rows += static_cast<double>(summary.totals().rows);
    held += width * std::min(width, static_cast<double>(summary.totals().rows)) * sizeof(double);
  }
  // The fit on all rows waits meanwhile.
  const double numbers = std::min(rows, width) * width;
  held += numbers > kMostNumbersOfKeptSolver ? kCopiesKept * numbers * sizeof(double)
                                             : training_set_bytes(width, rows, 1, HUGE_VAL);
  const double sets = (memory_limit() - held) /
                      training_set_bytes(width, rows, static_cast<double>(splits), HUGE_VAL);
  return static_cast<int>(std::clamp<double>(sets, 1, tbb::this_task_arena::max_concurrency()));
}

}  // namespace

double training_set_bytes(double width, double rows, double splits, double lambdas) {
  constexpr double kCopiesToSolve = 6;
  constexpr double kCopiesOfWeights = 5;
  // One for each halving but the first, which starts from nothing.
  const double partial_sums = rows > width ? std::max(std::floor(std::log2(splits)) - 1, 0.0) : 0;
  lambdas = std::min<double>(lambdas, lambdas_at_once(static_cast<std::size_t>(width)));
  return ((kCopiesToSolve + partial_sums) * std::min(rows, width) + kCopiesOfWeights * lambdas) *
         width * sizeof(double);
}

std::vector<Split> leave_each_out(const Summaries& summaries, Key first) {
  std::vector<Split> splits;
  for (const auto& [key, summary] : summaries) {
    if (key < first || key == kTestKey) continue;
    splits.push_back({KeySet::training() - KeySet::only(key), KeySet::only(key)});
  }
  return splits;
}

void for_each_training_set(const Summaries& shared, std::span<const Split> splits,
                           const std::function<void(std::size_t, Summary)>& visit) {
  Halving halving{shared, splits, visit, Progress("folds", splits.size())};
  const auto start = [&] { halving.descend(0, splits.size(), {}, shared.begin()->second.blank()); };
  const int threads = affordable_threads(shared, splits.size());
  if (threads == tbb::this_task_arena::max_concurrency()) return start();
  tbb::task_arena(threads).execute(start);
}

}  // namespace basisfit
