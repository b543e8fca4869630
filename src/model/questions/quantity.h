#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>
#include "model/covariance_root.h"
#include "model/model.h"

namespace basisfit {

/// A function of the weights: its value at the fit, and its gradient by the working weights.
struct Quantity {
  double value = NAN;
  arma::vec gradient = {};                      ///< Empty if it can have no standard error.
  std::optional<std::size_t> sole_weight = {};  ///< If it depends on only one that is printed.
};

Quantity operator-(const Quantity& a, const Quantity& b);

/// NaN is "not defined".
struct Answer {
  double estimate = NAN, std_error = NAN;
  double t = NAN, p_value = NAN;  ///< Against 0.
  double lower = NAN, upper = NAN;

  /// Without a p-value or an interval.
  [[nodiscard]] Answer untested() const { return {estimate, std_error, t}; }

  /// Of e to its power. The test is then against 1.
  [[nodiscard]] Answer exponentiated() const {
    return {std::exp(estimate), std::exp(estimate) * std_error, t, p_value, std::exp(lower),
            std::exp(upper)};
  }
};

/// With Student's t, and an interval of `reach` standard errors either way.
Answer tested(double estimate, double std_error, std::optional<double> freedom, double reach);

/// The variance of a quantity with the gradient g is about gᵀ·V·g, where V is the covariance of the
/// weights. That is exact if the quantity is linear in them.
class DeltaMethod {
 public:
  /// The model must outlive it. Intervals are at `level`.
  DeltaMethod(const Model& model, double level);

  /// Only the estimate, where the model has no valid error for it.
  [[nodiscard]] Answer operator()(const Quantity& quantity) const;
  /// The test that all are 0.
  [[nodiscard]] WaldTest jointly(std::span<const Quantity> quantities) const;

 private:
  [[nodiscard]] bool has_valid_error(const arma::vec& gradient) const;
  [[nodiscard]] std::optional<double> freedom_of(const Quantity& quantity) const;

  const Model& model_;
  double level_;
  std::size_t first_ = 0;  ///< The weights before it have no covariance.
  CovarianceRoot root_;
  std::optional<ClusterFreedom> cluster_freedom_;
};

/// Holm's adjustment: the k-th smallest of m p-values is multiplied by m − k + 1, and none ends
/// below an earlier one. A NaN stays, and does not count.
std::vector<double> holm_adjusted(std::vector<double> p_values);

}  // namespace basisfit
