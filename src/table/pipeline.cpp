#include "table/pipeline.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "support/memory.h"

namespace basisfit {
namespace {

/// A step that is yet to run, or the error that ended the steps before it.
/// Errors travel with the data, as one thrown into oneTBB would overtake those before it.
template <class Step>
struct Pending {
  Step step;
  std::exception_ptr error;
};

/// Runs a step. It is isolated, so that while it waits for tasks of its own it takes up no others.
template <class Next>
Pending<Next> advance(const Pending<std::function<Next()>>& pending) {
  if (!pending.step) return {{}, pending.error};
  try {
    return {tbb::this_task_arena::isolate(pending.step), nullptr};
  } catch (...) {
    return {{}, std::current_exception()};
  }
}

void run_in_turn(const Cut& cut) {
  while (const Parse parse = cut()) {
    const Work work = parse()();
    const Collect collect = work ? work() : nullptr;
    if (collect) collect();
  }
}

void run_in_parallel(const Cut& cut, std::size_t in_flight) {
  std::atomic<bool> failed = false;
  bool cut_failed = false;
  std::exception_ptr first_error;

  const auto cutting = [&](tbb::flow_control& control) {
    Pending<Parse> parse;
    if (!failed && !cut_failed) parse = advance<Parse>({std::cref(cut), nullptr});
    cut_failed = parse.error != nullptr;
    if (!parse.step && !parse.error) control.stop();
    return parse;
  };
  const auto delivering = [&](const Pending<Deliver>& deliver) {
    if (failed) return Pending<Work>{};
    Pending<Work> work = advance(deliver);
    if (work.error) failed = true;
    return work;
  };
  const auto collecting = [&](const Pending<Collect>& collect) {
    if (first_error) return;
    try {
      if (collect.error) std::rethrow_exception(collect.error);
      if (collect.step) tbb::this_task_arena::isolate(collect.step);
    } catch (...) {
      first_error = std::current_exception();
      failed = true;
    }
  };
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  constexpr auto kAnyOrder = tbb::filter_mode::parallel;
  tbb::parallel_pipeline(
      in_flight,
      tbb::make_filter<void, Pending<Parse>>(kInOrder, cutting) &
          tbb::make_filter<Pending<Parse>, Pending<Deliver>>(kAnyOrder, &advance<Deliver>) &
          tbb::make_filter<Pending<Deliver>, Pending<Work>>(kInOrder, delivering) &
          tbb::make_filter<Pending<Work>, Pending<Collect>>(kAnyOrder, &advance<Collect>) &
          tbb::make_filter<Pending<Collect>, void>(kInOrder, collecting));
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace

void run_pipeline(const Cut& cut, std::size_t most_in_flight) {
  if (most_in_flight <= 1) return run_in_turn(cut);
  const std::size_t threads = std::min<std::size_t>(
      tbb::this_task_arena::max_concurrency(),
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  constexpr double kBytesInFlight = 16 << 20;  // Of a chunk, with all that is made of it.
  const auto affordable = static_cast<std::size_t>(1 + free_memory() / kBytesInFlight);
  run_in_parallel(cut, std::min({most_in_flight, 3 * threads, affordable}));
}

void work_in_order(std::size_t items, std::size_t step,
                   const std::function<Collect(std::size_t, std::size_t)>& work) {
  std::size_t next = 0;
  const auto cut = [&]() -> Parse {
    if (next == items) return {};
    const std::size_t first = std::exchange(next, std::min(next + step, items));
    return [&work, first, end = next]() -> Deliver {
      return [&work, first, end]() -> Work { return std::bind_front(std::cref(work), first, end); };
    };
  };
  run_pipeline(cut, (items + step - 1) / step);
}

}  // namespace basisfit
