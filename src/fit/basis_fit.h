#pragma once

#include <span>

#include "estimate/accuracy.h"
#include "fit/data/summarized_data.h"
#include "fit/results.h"
#include "fit/validation.h"
#include "inference/covariance.h"
#include "select/paths.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

/// One candidate basis, fitted to all training rows. A method returns nothing if the cross products
/// have lost too many digits; the caller then summarizes the rows again by QR.
class BasisFit {
 public:
  /// The arguments must outlive it.
  BasisFit(const SummarizedData& data, std::size_t basis, const FitRequest& request);
  BasisFit(const BasisFit&) = delete;
  BasisFit& operator=(const BasisFit&) = delete;

  /// The path at the λ of the search, else at the prior's, the knots or the default grid. It must
  /// be asked for first.
  [[nodiscard]] std::optional<RegularizationPath> path();
  /// Points at other λ. Like the path's, they have all that the request needs but leave-one-out.
  [[nodiscard]] std::optional<std::vector<PathPoint>> points_at(const std::vector<double>& lambdas);
  /// The model at a point's λ, with the point's scores.
  [[nodiscard]] Fit fit(PathPoint point);

  /// In place of that, at all the λ of the request.
  [[nodiscard]] BareFit bare();

  [[nodiscard]] Estimator& estimator() { return *estimator_; }

 private:
  [[nodiscard]] std::vector<double> lambdas();
  [[nodiscard]] std::vector<PathPoint> points_at_knots();
  [[nodiscard]] bool add_validation(std::vector<PathPoint>& points);
  [[nodiscard]] Model model_of(const Estimate& estimate, Inference& inference, double lambda);
  [[nodiscard]] Inference inference_at(Statistics& statistics);
  void find_singletons();
  void refine_if_due(bool may_reread);
  void describe(PathPoint& point, const Estimate& estimate, Accuracy& accuracy) const;
  void review(double lambda, const Estimate& estimate);
  [[nodiscard]] TestRows test_set() const;

  const SummarizedData& data_;
  std::size_t basis_;
  const SummarizedBasis& candidate_;
  const FitRequest& request_;
  Specification spec_;
  std::optional<Estimator> estimator_;
  std::optional<MarginalLikelihood> gaussian_prior_;
  std::optional<Validation> validation_;
  Singletons singletons_;
  bool refined_ = false;
  bool reviewed_penalty_ = false, reviewed_priors_ = false;
};

std::vector<double> lambdas_of(std::span<const PathPoint> points);

}  // namespace basisfit
