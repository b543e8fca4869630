#pragma once

#include <cstddef>
#include <functional>

#include "table/table.h"

namespace basisfit {

/// The steps before a block's `Work`: `Cut` and `Deliver` run in order, `Parse` on any thread.
using Deliver = std::function<Work()>;
using Parse = std::function<Deliver()>;
using Cut = std::function<Parse()>;

/// Calls `cut` until it returns an empty function, and takes what it returns through all the steps.
/// After an error nothing later is delivered or collected, and the first error in order is thrown.
/// With one in flight, no thread is started.
void run_pipeline(const Cut& cut, std::size_t most_in_flight);

/// Calls `work(first, end)` on any thread for stretches of `step` items, and what each returns in
/// their order. Only a few stretches are held at a time.
void work_in_order(std::size_t items, std::size_t step,
                   const std::function<Collect(std::size_t, std::size_t)>& work);

}  // namespace basisfit
