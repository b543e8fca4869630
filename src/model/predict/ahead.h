#pragma once

#include "model/model.h"
#include "model/predict/points.h"

namespace basisfit {

/// The next steps of a model's series, or of each of them.
class Ahead {
 public:
  /// A usage error if that needs the future values of an input. The model must outlive it.
  Ahead(const Model& model, std::size_t steps);

  /// By the model's series columns.
  [[nodiscard]] const std::vector<GroupKey>& series() const { return series_; }
  /// Series by series.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  /// Some of those steps, with their lags.
  [[nodiscard]] Points points(std::size_t first, std::size_t count) const;

 private:
  const Model& model_;
  std::size_t steps_;
  std::vector<GroupKey> series_;
  std::vector<double> lasts_, times_;
  std::vector<std::size_t> lag_inputs_;
  std::vector<double> lags_;  ///< Step by step. Empty until the recursion has run.
};

/// Throws what that constructor would.
void require_known_inputs(const Model& model, std::size_t steps);

/// How the model's times are written.
Input time_input(const Model& model);

}  // namespace basisfit
