#pragma once

#include "basis/basis.h"
#include "dataset/dataset.h"
#include "summary/factor.h"

namespace basisfit {

/// The training rows that are alone in an absorbed level, or are left so by others that are. The
/// fit passes through each, so they tell nothing of its weights, and count in no statistic.
struct Singletons {
  Totals totals;
  Wide mean = 0, variation = 0;      ///< Of their targets.
  Dataset::LeaveOut leave_out = {};  ///< For `Dataset::leaving_out`. Empty if there are none.

  void add(double target, double weight);
};

/// Takes a few passes, unless the schema's level weights show that there are none.
Singletons singletons_of(const Dataset& rows, const Schema& tallied, const Basis& basis);

/// Those that a summary shows: of its demeaned category, if the rows had no weights.
Singletons singletons_of(const Factor& factor, const Basis& basis);

}  // namespace basisfit
