#pragma once

#include <functional>
#include <span>

#include "estimate/specification.h"
#include "summary/keys.h"

namespace basisfit {

/// The terms of a fit, and the rows as summaries of those terms.
struct SummarizedDesign {
  const Specification& spec;
  const Summaries& summaries;
};

/// The keys whose rows are fitted, and those that the fit is then scored on.
struct Split {
  KeySet training, test;
  /// In place of the shared design, for a split whose basis is learned from its own training rows.
  const SummarizedDesign* own = nullptr;
};

/// Holds out each of these keys in turn, from all the training rows.
std::vector<Split> leave_each_out(const Summaries& summaries, Key first = 0);

/// Calls `visit(k, training)` for each split k, on any thread, with the sum of its training keys.
/// Neighbouring splits share the sum of the keys that they have in common; subtracting from the
/// total would cancel. Only as many run at once as the memory limit allows.
void for_each_training_set(const Summaries& shared, std::span<const Split> splits,
                           const std::function<void(std::size_t, Summary)>& visit);

/// The memory that one training set takes while it is fitted at this many λ.
double training_set_bytes(double width, double rows, double splits, double lambdas);

}  // namespace basisfit
