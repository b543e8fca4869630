#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "dataset/batch.h"
#include "design/block.h"
#include "model/covariance_root.h"
#include "model/model.h"
#include "model/predict/points.h"

namespace basisfit {

struct Interval {
  enum class Of { confidence, prediction, conformal };

  Of of = Of::prediction;
  double level = 0.95;
};

/// In the target's own units. NaN where not defined.
struct Prediction {
  double value = NAN;
  double lower = NAN;
  double upper = NAN;
  double fitted = NAN;  ///< The value on the scale that was fitted: the link's, or its logarithm.
  const Dependence* broken = nullptr;  ///< The first that the row does not keep to.
  bool is_past_horizon = false;        ///< Further ahead than the backtest that made its interval.
  double loss = NAN;  ///< Of a row that has a target, unless that is the squared one.

  /// Nothing, where the fit does not determine it. Scores still count its value, if it has one.
  [[nodiscard]] Prediction as_reported() const { return broken != nullptr ? Prediction() : *this; }
};

/// A conformal interval measures a family's errors in its standard deviation at the predicted mean.
inline double unit_of_errors(const Loss& loss, double mean) {
  return loss.family != nullptr ? std::sqrt(loss.family->variance(mean)) : 1;
}
inline double in_units_of_target(const Schema& schema, double fitted) {
  return schema.log_target ? std::exp(fitted) : mean_at(schema.loss->link(), fitted);
}

/// A row's standard deviation over σ, by its weight or its known error. NaN if it has neither.
inline double relative_error(const Batch& batch, std::size_t row) {
  return batch.field_map->weight && batch.weight(row) > 0 ? 1 / std::sqrt(batch.weight(row))
                                                          : batch.error(row);
}

/// A usage error if the loss has no interval of this kind.
void require_interval(const Loss& loss, Interval::Of kind);

/// The one place where predictions are made. A row's value has the same bits whatever rows come
/// with it.
class Predictor {
 public:
  /// The model must outlive it. An interval that the model cannot give is a usage error.
  Predictor(const Model& model, std::optional<Interval> interval);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Interval>& interval() const { return interval_; }

  // Any thread may call these.
  [[nodiscard]] std::vector<Prediction> predict(const DesignBlock& block, const Batch& batch) const;
  /// Of rows that have no error or time of their own.
  [[nodiscard]] std::vector<Prediction> predict(const DesignBlock& block) const;
  /// `errors` are the points' known standard deviations, if they have any.
  [[nodiscard]] std::vector<Prediction> predict(const Points& points,
                                                const arma::vec& errors = {}) const;
  /// η less any offset, of the rows [1, working terms].
  [[nodiscard]] arma::vec fitted(const MixedMatrix& terms) const;
  /// Per row of z = (1, working terms − anchor), the variance of its fitted value over σ².
  [[nodiscard]] arma::vec relative_variances(const MixedMatrix& z) const;

 private:
  void prepare_conformal(double level);
  void prepare_variances(const Interval& interval);
  /// `errors` are the rows' standard deviations over σ. They and the `times` may be NaN.
  /// `is_new` marks the rows that take the model's `conformal_of_new`.
  [[nodiscard]] std::vector<Prediction> predict(const DesignBlock& block, const arma::vec& errors,
                                                const arma::vec& times,
                                                const std::vector<bool>& is_new = {}) const;
  [[nodiscard]] arma::vec half_widths(const MixedMatrix& z, const arma::vec& errors) const;
  [[nodiscard]] arma::vec critical_values(const MixedMatrix& z) const;
  [[nodiscard]] double with_prior_variance(const arma::vec& z, const arma::vec& g) const;

  const Model& model_;
  Anchoring anchored_;
  std::optional<Interval> interval_;
  double critical_value_ = 0;
  arma::mat directions_, dependences_;  ///< A row for each of the model's.
  std::optional<ClusterFreedom> cluster_freedom_;
  arma::vec independent_variances_, blind_levels_;
  std::optional<TermMap> to_named_;
  bool is_triangular_ = false;  ///< As the directions of least squares are, which halves the work.
  std::optional<ConformalWidths> conformal_, conformal_of_new_;
};

}  // namespace basisfit
