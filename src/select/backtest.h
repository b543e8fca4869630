#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "dataset/dataset.h"
#include "dataset/timeline.h"

namespace basisfit {

/// The steps of a backtest, the latest first, and the series that they divide.
struct BacktestPlan {
  Timeline timeline;
  std::vector<Window> windows;
  double first = 0;  ///< The earliest training time.
};

/// With T the last training time, window k tests the rows with T − k·H < t ≤ T − (k − 1)·H. By
/// default H is the span over twice the folds. A window without rows is left out. With 0 folds
/// there is only the timeline. With `may_have_fewer`, a long H gets as many folds as suit it.
BacktestPlan plan_backtest(const Dataset& dataset, std::size_t folds, std::optional<double> horizon,
                           bool may_have_fewer = false);

}  // namespace basisfit
