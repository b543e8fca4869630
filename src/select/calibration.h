#pragma once

#include <vector>

#include <set>
#include "model/conformal.h"
#include "select/held_out.h"
#include "support/random.h"

namespace basisfit {

/// The size of a held-out error, and its place: its prediction or, in a backtest, its lead.
struct SizedError {
  double size, place;
};

/// Turns held-out errors into the widths of conformal intervals. Of very many, it takes a sample.
class Calibration {
 public:
  explicit Calibration(const RowRules& rules);

  void add(const HeldOutRow& held);

  /// If there are enough errors to show how their size changes with their place, the widths follow
  /// that.
  [[nodiscard]] ConformalErrors calibrated() &&;

 private:
  ConformalErrors::By by_;
  bool is_recursive_ = false;
  std::set<std::uint32_t> folds_;
  Random draws_;
  std::uint64_t count_ = 0;
  std::vector<SizedError> sample_;
};

}  // namespace basisfit
