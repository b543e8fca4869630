#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "model/model.h"

namespace basisfit {

struct Interval {
  enum class Of { confidence, prediction };

  Of of = Of::prediction;
  double level = 0.95;
};

/// In the target's own units. NaN where not defined.
struct Prediction {
  double value = NAN;
  double lower = NAN;
  double upper = NAN;
};

/// The one place where predictions are made. It sums in term order, one row at a time, so that a
/// row gets the same bits whatever rows come with it.
class Predictor {
 public:
  /// The model must outlive it. An interval that the model cannot give is a usage error.
  Predictor(const Model& model, std::optional<Interval> interval);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Interval>& interval() const { return interval_; }

  /// Any thread may call it. An input that is NaN gives no prediction.
  Prediction operator()(const double* inputs) const;

 private:
  /// NaN if rounding error would swamp it.
  [[nodiscard]] double leverage(const std::vector<double>& z) const;

  const Model& model_;
  std::optional<Interval> interval_;
  double critical_value_ = 0;
  std::optional<TermMap> to_named_;
};

}  // namespace basisfit
