#pragma once

#include "dataset/dataset.h"
#include "estimate/estimate.h"
#include "inference/residuals.h"
#include "inference/singletons.h"
#include "loss/loss.h"
#include "model/predict/predictors.h"

namespace basisfit {

/// The scale of some residuals: the size that `share` of them are below, over `unit`. By default
/// that estimates a normal noise's sd, whatever the outliers.
struct ScaleRule {
  double share = 0.5, unit = 0.6745;
};

/// The working rows that a loss with a scale s makes of one fit. Under Gaussian noise, a row's
/// residual counts times the root of its weight.
class Reweighting {
 public:
  /// Takes a pass over the training rows. `before` is the previous fit's, or null.
  Reweighting(const Dataset& rows, Model model, const Reweighting* before, ScaleRule rule = {});
  Reweighting(const Reweighting&) = delete;
  Reweighting& operator=(const Reweighting&) = delete;

  [[nodiscard]] double scale() const { return scale_; }
  /// The root mean square change of the residuals since `before`, over s.
  [[nodiscard]] double change() const { return change_; }

  /// The block must have the rows' own weights and targets. NaN for a row that was not fitted.
  [[nodiscard]] WorkingRows of(const DesignBlock& block) const;

  /// The same rows with their working weights and targets. This must outlive them.
  [[nodiscard]] Dataset applied_to(const Dataset& rows) const;

  struct Sums {
    double rows = 0, turned_down = 0, weights = 0, curvatures = 0, squared_curvatures = 0;
    double own_weights = 0;  ///< Of the rows, before the loss has changed them.
    Wide squares = 0;        ///< Of the residuals times their weights.

    void operator+=(const Sums& more);
    /// Huber's estimate of the σ for which σ²·(ZᵀZ)⁻¹ is the covariance of the weights.
    [[nodiscard]] double sigma(double df) const;
  };
  /// Takes another pass, over rows that have their own weights.
  [[nodiscard]] Sums sums(const Dataset& rows) const;

 private:
  void lengthen_step(const Reweighting& before);

  const Loss& loss_;
  Model model_;
  Anchoring anchored_;
  arma::vec step_;     ///< From the weights of the round before, to those that it found.
  double stride_ = 1;  ///< How many times that step it has gone.
  double scale_ = 0, change_ = HUGE_VAL;
};

/// What the rounds of a loss hand to the last one, which is a fit by least squares.
struct Reweighted {
  const Factor& plain;  ///< Of the rows with their own weights.

  Singletons singletons;
  const Estimate* solution = nullptr;  ///< If least squares cannot find it again.
  // For a loss with a scale.
  const Reweighting* weights = nullptr;
  Reweighting::Sums sums = {};
  std::optional<Model> unweighted =
      {};  ///< The fit under the squared loss, if it has an uncertainty.

  /// From the uncertainty of the last weighted fit to that of the estimate.
  [[nodiscard]] Uncertainty uncertainty_of(const Model& model, double df) const;
};

}  // namespace basisfit
