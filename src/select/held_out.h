#pragma once

#include <functional>
#include <span>

#include "dataset/dataset.h"
#include "model/predict/predictor.h"

namespace basisfit {

/// One row of the table of held-out predictions: its model has not seen it.
struct HeldOutRow {
  const Batch& batch;
  std::size_t row;
  const Prediction& prediction;
  double lead;  ///< In a backtest, the time since its model's last row. Else NaN.
};

/// Sees that table, which is never held whole: row by row, in the order of each split's file.
using HeldOutVisit = std::function<void(const HeldOutRow&)>;

/// One pass. The test rows are predicted by the only predictor, or else each training row by that
/// of its fold, unless that is null.
void predict_held_out(const Dataset& rows, Role role, std::span<const Predictor* const> predictors,
                      const HeldOutVisit& visit);

}  // namespace basisfit
