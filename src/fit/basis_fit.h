#pragma once

#include <span>

#include "estimate/accuracy.h"
#include "fit/data/summarized_data.h"
#include "fit/results.h"
#include "fit/validation.h"
#include "inference/covariance.h"
#include "inference/first_stages.h"
#include "select/paths.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

/// One candidate basis, fitted to all training rows by least squares. A method returns nothing if
/// the cross products have lost too many digits; the caller then summarizes the rows again by QR.
class BasisFit {
 public:
  /// The arguments must outlive it.
  BasisFit(const SummarizedData& data, std::size_t basis, const FitRequest& request);
  BasisFit(const BasisFit&) = delete;
  BasisFit& operator=(const BasisFit&) = delete;
  virtual ~BasisFit() = default;

  /// The path at the λ of the search, else at the prior's, the knots or the default grid. It must
  /// be asked for first.
  [[nodiscard]] std::optional<RegularizationPath> path();
  /// Points at other λ. Like the path's, they have all that the request needs but leave-one-out.
  [[nodiscard]] virtual std::optional<std::vector<PathPoint>> points_at(
      const std::vector<double>& lambdas);
  /// The model at a point's λ, with the point's scores.
  [[nodiscard]] virtual Fit fit(PathPoint point);

  /// In place of that, at all the λ of the request.
  [[nodiscard]] virtual BareFit bare();

  [[nodiscard]] virtual Estimator& estimator() { return *estimator_; }
  /// Of the latest `fit`.
  [[nodiscard]] const Estimate& estimate() const { return estimate_; }

 protected:
  /// What `path` does once it has the estimator.
  virtual void prepare();
  virtual std::vector<double> lambdas();
  virtual std::optional<SplitScores> score_splits(const std::vector<double>& lambdas) {
    return validation_->score(lambdas);
  }
  bool add_validation(std::vector<PathPoint>& points);
  ConformalErrors conformal_errors(double lambda);
  void add_held_out(Fit& fit);
  /// Null unless there are test rows which a model must forecast from its own forecasts.
  ForecastTest* forecast_test();

  const SummarizedData& data_;
  std::size_t basis_;
  const SummarizedBasis& candidate_;
  const FitRequest& request_;
  Specification spec_;
  ScalingRule rule_;
  std::optional<Estimator> estimator_;
  std::optional<Validation> validation_;
  bool reviewed_penalty_ = false;

 private:
  /// What finds the weights. All else comes from `estimator_`, which has the terms themselves.
  Estimator& solver() { return first_stages_ ? first_stages_->second_stage() : *estimator_; }
  std::vector<PathPoint> points_at_knots();
  Model model_of(const Estimate& estimate, Inference& inference, double lambda);
  Inference inference_at(Statistics& statistics);
  void find_singletons();
  void refine_if_due(bool may_reread);
  void describe(PathPoint& point, const Estimate& estimate, Accuracy& accuracy);
  void review(double lambda, const Estimate& estimate);
  [[nodiscard]] TestRows test_set() const;
  [[nodiscard]] const Reweighted* reweighted() const {
    return data_.view != nullptr ? data_.view->reweighted : nullptr;
  }

  std::optional<MarginalLikelihood> gaussian_prior_;
  Singletons singletons_;
  Estimate estimate_;
  std::optional<ForecastTest> forecast_test_;
  std::optional<FirstStages> first_stages_;
  bool refined_ = false, reviewed_priors_ = false;
};

std::vector<double> lambdas_of(std::span<const PathPoint> points);

/// A hundred λ, from where the penalty leaves no fit down to where it hardly matters.
std::vector<double> default_grid(Estimator& estimator);

}  // namespace basisfit
