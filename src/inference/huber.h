#pragma once

#include "dataset/dataset.h"
#include "model/predict/predictors.h"

namespace basisfit {

/// Huber's row weights from one fit: min(1, 1.345·s/|r|), where s = median|r|/0.6745 and the
/// residuals r are times the root of any row weight.
class HuberWeights {
 public:
  /// Takes a pass over the training rows. `before` is the previous fit's, or null.
  HuberWeights(const Dataset& rows, Model model, const HuberWeights* before);

  [[nodiscard]] double scale() const { return scale_; }
  /// The root mean square change of the residuals since `before`, over s.
  [[nodiscard]] double change() const { return change_; }

  /// NaN for a row that was not fitted.
  [[nodiscard]] arma::vec of(const DesignBlock& block) const;
  /// As `Dataset::Reweigh`.
  [[nodiscard]] std::vector<double> of(const Batch& batch) const;

  struct Sums {
    double rows = 0, turned_down = 0, weights = 0;
    Wide squares = 0;  ///< Of the residuals times their weights.

    void operator+=(const Sums& more);
    /// Huber's estimate of the σ for which σ²·(ZᵀZ)⁻¹ is the covariance of the weights.
    [[nodiscard]] double sigma(double df) const;
  };
  /// Takes another pass.
  [[nodiscard]] Sums sums(const Dataset& rows) const;

 private:
  Model model_;
  double scale_ = 0, change_ = HUGE_VAL;
};

}  // namespace basisfit
