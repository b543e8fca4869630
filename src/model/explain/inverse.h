#pragma once

#include "model/predict/predictor.h"

namespace basisfit {

/// Finds the input at which a model of one numeric input predicts a given value.
class Inverse {
 public:
  /// The predictor must outlive it.
  explicit Inverse(const Predictor& predictor);

  /// NaN where there is none. A bound is NaN if the band holds the value up to the range's end.
  struct Solution {
    double estimate = NAN, lower = NAN, upper = NAN;
    std::size_t count = 0;  ///< Of the solutions in the training range.
  };

  /// `errors` are the values' known standard deviations, or NaN. Any thread may call it.
  [[nodiscard]] std::vector<Solution> solve(const arma::vec& values, const arma::vec& errors) const;

 private:
  const Predictor& predictor_;
  Predictor plain_;
  std::vector<double> grid_, curve_;
  double tolerance_ = 0;
};

}  // namespace basisfit
