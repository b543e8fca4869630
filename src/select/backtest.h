#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "basis/request.h"
#include "dataset/dataset.h"
#include "model/timeline.h"
#include "select/splits.h"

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

/// One candidate basis in every window. Each learns its levels, fills, knots and scales anew, from
/// the rows before it.
class Backtest {
 public:
  /// The objective must outlive it.
  Backtest(const Dataset& dataset, const std::vector<Window>& windows, const BasisRequest& request,
           const Objective& objective, Factorization factorization);

  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  /// The rows as split k sees them: its test rows are its window.
  [[nodiscard]] const Dataset& rows(std::size_t k) const { return steps_[k]->dataset; }

 private:
  struct Step {
    Step(Dataset its_dataset, Basis its_basis, const Objective& objective,
         Factorization factorization);

    Dataset dataset;
    Basis basis;
    Schema schema;
    Summaries summaries;
    std::optional<Specification> spec;
    std::optional<SummarizedDesign> design;
  };

  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<Split> splits_;
};

}  // namespace basisfit
