#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimate/estimator.h"
#include "fit/summarized_data.h"
#include "select/results.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

/// One candidate basis, fitted to all training rows.
class BasisFit {
 public:
  /// The arguments must outlive it. Throws Doubt.
  BasisFit(const SummarizedData& study, const SummarizedBasis& candidate,
           const Objective& objective);
  BasisFit(const BasisFit&) = delete;
  BasisFit& operator=(const BasisFit&) = delete;

  [[nodiscard]] Estimator& estimator() { return estimator_; }
  [[nodiscard]] const Specification& design() const { return design_; }
  [[nodiscard]] const std::vector<Summary>& folds() const { return candidate_.folds; }

  /// Those of the search; else the prior's, the knots, or the default grid.
  [[nodiscard]] std::vector<double> lambdas(const Search& search);

  /// Gives the points their weights and the statistics of their fits. With `reported`, they are
  /// for the user's eyes, and get warnings.
  void complete(RegularizationPath& path, bool reported);

  /// The model at a point's λ, with the point's scores.
  [[nodiscard]] Fit fit(PathPoint point);

 private:
  [[nodiscard]] double prior_lambda();
  [[nodiscard]] std::vector<double> default_grid();
  void refine_if_due(bool may_reread);
  [[nodiscard]] std::vector<Estimate> solve(std::span<PathPoint> points, bool may_reread);

  const SummarizedData& study_;
  const SummarizedBasis& candidate_;
  Specification design_;
  Estimator estimator_;
  std::optional<MarginalLikelihood> evidence_;
  std::vector<Estimate> knots_;
  bool refined_ = false;
};

std::vector<double> lambdas_of(std::span<const PathPoint> points);

}  // namespace basisfit
