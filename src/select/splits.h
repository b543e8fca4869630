#pragma once

#include <functional>
#include <span>

#include "summary/summary.h"

namespace basisfit {

/// Calls `visit(k, training)` for each fold k, on any thread, where `training` is the sum of `rest`
/// and all other folds. The sums are built by halving, as subtracting from the total would cancel,
/// and only as many exist at once as the memory limit allows.
void for_each_training_set(std::span<const Summary> folds, const Summary& rest,
                           const std::function<void(std::size_t, const Summary&)>& visit);

}  // namespace basisfit
