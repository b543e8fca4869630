#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "dataset/dataset.h"
#include "model/timeline.h"

namespace basisfit {

/// The steps of a backtest, the latest first, and the series that they divide.
struct BacktestPlan {
  Timeline timeline;
  std::vector<Window> windows;
};

/// With T the last training time, window k tests the rows with T − k·H < t ≤ T − (k − 1)·H. By
/// default H is the span over twice the folds. A window without rows is left out. With 0 folds
/// there is only the timeline.
BacktestPlan plan_backtest(const Dataset& dataset, std::size_t folds,
                           std::optional<double> horizon);

}  // namespace basisfit
