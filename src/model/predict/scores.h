#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "dataset/dataset.h"
#include "model/predict/predictor.h"
#include "model/predict/ranking.h"

namespace basisfit {

/// How well a model predicts some rows. Errors are in the target's unit or its logarithm, and the
/// means count each row by its weight.
struct Scores {
  std::uint64_t rows = 0;
  Wide mse = NAN, mae = NAN;
  Wide r2 = NAN;        ///< About these rows' own mean.
  Wide coverage = NAN;  ///< The share of the rows that lie within their interval.
  std::optional<Wide> loss = {}, auc = {};  ///< Where the model has them.
  Wide bias = NAN;                          ///< The mean of prediction less target.
  Wide mape = NAN;  ///< The mean of |error / target|, never in logarithms. NaN if a target is 0.
};

/// What those follow from. Sums add up.
class ScoreSums {
 public:
  /// Ignores a row that lacks the target or a prediction.
  void add(const Batch& batch, std::size_t row, std::size_t target, const Prediction& predicted);
  void operator+=(const ScoreSums& more);
  [[nodiscard]] Scores scores() const;

 private:
  std::uint64_t rows_ = 0, with_interval_ = 0, covered_ = 0;
  Wide weight_ = 0, squares_ = 0, sizes_ = 0, errors_ = 0, shares_ = 0;
  Wide mean_ = 0, variation_ = 0;  ///< Of the target.
  const Loss* loss_ = losses().front();
  Wide losses_ = 0;
  Ranking ranking_;
};

}  // namespace basisfit
