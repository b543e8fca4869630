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
  const Dependence* broken = nullptr;  ///< The first that the row does not keep to.
};

/// The one place where predictions are made. A row's value has the same bits whatever rows come
/// with it.
class Predictor {
 public:
  /// The model must outlive it. An interval that the model cannot give is a usage error.
  Predictor(const Model& model, std::optional<Interval> interval);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Interval>& interval() const { return interval_; }

  /// For the rows [1, working terms]. Any thread may call it.
  [[nodiscard]] std::vector<Prediction> predict(const MixedMatrix& terms) const;
  /// At points that follow each other in memory, each with a value for every input.
  [[nodiscard]] std::vector<Prediction> predict(std::span<const double> points) const;

 private:
  /// Per row of z, the variance of its fitted value over σ².
  [[nodiscard]] arma::vec leverages(const MixedMatrix& z) const;
  [[nodiscard]] double with_prior_variance(const arma::vec& z, const arma::vec& g) const;

  const Model& model_;
  std::optional<Interval> interval_;
  double critical_value_ = 0;
  arma::mat directions_, dependences_;  ///< A row for each of the model's.
  std::optional<TermMap> to_named_;
};

}  // namespace basisfit
