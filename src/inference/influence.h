#pragma once

#include "design/block.h"
#include "inference/statistics.h"
#include "linalg/matrix.h"
#include "model/predict/predictor.h"

namespace basisfit {

/// Below this, 1 − h is rounding error, and the fit passes through the row whatever its target.
constexpr double kLeverageOfOne = 1e-10;

/// How much each training row matters to a fit that is linear in the target.
class Influence {
 public:
  /// The model must have its classical uncertainty.
  Influence(Model model, const Statistics& statistics);
  Influence(const Influence&) = delete;
  Influence& operator=(const Influence&) = delete;

  /// Three columns: the leverage h, the residual over its standard error in the fit without that
  /// row, and Cook's distance. NaN for a row that was not fitted, and in the last two where h = 1.
  [[nodiscard]] arma::mat of(const DesignBlock& block) const;

 private:
  Model model_;
  Predictor predictor_;
  double sigma_, df_, freedom_;
  bool estimates_sigma_ = true;
};

}  // namespace basisfit
