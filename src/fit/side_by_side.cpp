#include "fit/side_by_side.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "support/error.h"
#include "support/memory.h"
#include "table/pipeline.h"

namespace basisfit {

namespace {

void with_room_for_fits(std::size_t count, std::string_view unit, const Basis& basis,
                        const std::function<void(Progress&)>& work) {
  Progress progress(unit, count);
  constexpr double kSquaresPerFit = 24;  // With ten folds.
  with_room_for(kSquaresPerFit * std::pow(basis.size() + 2, 2) * sizeof(double),
                [&] { work(progress); });
}

}  // namespace

void Attempt::run(const std::function<void()>& work) {
  fault = nullptr;
  messages.capture([&] {
    try {
      quietly(work);
    } catch (const Error& error) {
      fault = std::current_exception();
      reason = error.what();
    }
  });
}

void side_by_side(std::size_t count, std::string_view unit, const Basis& basis,
                  const std::function<void(std::size_t)>& visit) {
  if (count == 1) return visit(0);
  const Phase phase(fmt::format("fit the {}", unit));
  with_room_for_fits(count, unit, basis, [&](Progress& progress) {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t k) {
      tbb::this_task_arena::isolate([&] { visit(k); });
      progress.advance();
    });
  });
}

void side_by_side_in_order(std::size_t first, std::size_t count, std::size_t step,
                           std::string_view unit, const Basis& basis,
                           const std::function<Collect(std::size_t, std::size_t)>& work) {
  const Phase phase(fmt::format("fit and write the other {}", unit));
  with_room_for_fits(count, unit, basis, [&](Progress& progress) {
    progress.advance(first);
    work_in_order(count - first, step, [&](std::size_t from, std::size_t to) {
      Collect collect = work(first + from, first + to);
      progress.advance(to - from);
      return collect;
    });
  });
}

}  // namespace basisfit
