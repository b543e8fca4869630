#pragma once

#include <functional>

#include "model/model_set.h"
#include "model/predict/predictor.h"

namespace basisfit {

/// Numbers that are worked out for each row beside its prediction, such as its leverage.
struct RowStatistics {
  std::vector<std::string> names = {};
  /// A column for each name. Any thread may call it.
  std::function<arma::mat(const DesignBlock&)> of = {};
};

/// The columns of both.
RowStatistics joined(const RowStatistics& a, const RowStatistics& b);

/// A predictor for each model of a set, which must outlive it.
class Predictors {
 public:
  /// A fit that cannot give the interval predicts without one, and a warning counts such fits. If
  /// none can, that is an error.
  Predictors(const ModelSet& models, std::optional<Interval> interval);

  [[nodiscard]] const ModelSet& models() const { return models_; }
  [[nodiscard]] const std::optional<Interval>& interval() const { return interval_; }
  /// Null for a fit that failed.
  [[nodiscard]] const Predictor* operator[](std::size_t fit) const { return all_[fit]; }

 private:
  const ModelSet& models_;
  std::optional<Interval> interval_;
  OnDemand<Predictor> all_;
};

}  // namespace basisfit
