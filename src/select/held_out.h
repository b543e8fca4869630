#pragma once

#include <functional>
#include <span>

#include "dataset/dataset.h"
#include "inference/loss_sums.h"
#include "model/predict/predictor.h"
#include "model/predict/recursion.h"

namespace basisfit {

/// One row of the table of held-out predictions: its model has not seen it.
struct HeldOutRow {
  const Batch& batch;
  std::size_t row;
  const Prediction& prediction;
  double lead;             ///< In a backtest, the time since its model's last row. Else NaN.
  std::uint32_t fold = 0;  ///< From 1. In a backtest, that is the latest.
};

/// Sees that table, which is never held whole: row by row, in the order of each split's file.
using HeldOutVisit = std::function<void(const HeldOutRow&)>;

/// One pass. The test rows are predicted by the only predictor, or else each training row by that
/// of its fold, unless that is null.
void predict_held_out(const Dataset& rows, Role role, std::span<const Predictor* const> predictors,
                      const HeldOutVisit& visit);

/// The test rows of a model with lags of its target, which it must forecast from some time on.
class ForecastTest {
 public:
  /// Takes a pass. The dataset must outlive it.
  ForecastTest(const Dataset& rows, double origin);

  /// Rows up to that time count with the lags that they have.
  LossSums sums(const Model& model);
  /// The rows, with the lags that this model gives them.
  Dataset rows_for(const Model& model);

 private:
  const Dataset& rows_;
  double origin_;
  std::optional<Recursion> recursion_;
  bool has_earlier_rows_ = false;
};

}  // namespace basisfit
