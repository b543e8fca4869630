#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "estimate/estimate.h"
#include "model/conformal.h"
#include "select/own_bases.h"
#include "support/random.h"

namespace basisfit {

/// The errors of fits on rows that they did not see: all of them, or a seeded sample of many.
class HeldOutErrors {
 public:
  struct Entry {
    double size;
    double place;  ///< The prediction or, in a backtest, the lead.
  };

  /// Each training row is predicted by the fit that left out its fold.
  HeldOutErrors(const Dataset& dataset, const Basis& basis, std::span<const Estimate> by_fold);
  /// Each split's test rows are predicted by its own fit.
  HeldOutErrors(const OwnBases& splits, std::span<const Estimate> by_split);

  /// If there are enough errors to show how their size changes with their place, the widths follow
  /// that.
  [[nodiscard]] ConformalErrors calibrated() &&;

 private:
  void gather(const Dataset& dataset, const Basis& basis, std::span<const Estimate> fits);
  void add(const Entry& entry);

  ConformalErrors::By by_;
  Random draws_;
  std::uint64_t count_ = 0;
  std::vector<Entry> sample_;
};

}  // namespace basisfit
