#pragma once

#include "estimate/coordinates.h"
#include "estimate/estimate.h"
#include "solver/reml.h"

namespace basisfit {

/// Fits a basis in which parts have Gaussian priors, at the scales that maximize the evidence.
class Smoother {
 public:
  /// `tolerance` is as for `solve_mixed`.
  Smoother(const Specification& spec, const std::shared_ptr<const Factor>& factor,
           double tolerance);

  [[nodiscard]] Estimate estimate(Depth depth) const;
  /// Their directions are a root of the posterior covariance over σ². Requires no constraints.
  [[nodiscard]] Axes axes() const;
  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }

  [[nodiscard]] double noise_sd() const;
  /// The prior variance over σ² of a term that is shrunk on its own.
  [[nodiscard]] double prior_variance(std::size_t term) const;
  /// Only the sum over a part means anything.
  [[nodiscard]] arma::vec df_by_term() const;
  [[nodiscard]] const MixedSolution& solution() const { return solution_; }
  [[nodiscard]] bool is_constrained() const;
  /// The terms without a prior that the others of that kind determine.
  [[nodiscard]] std::vector<std::size_t> dropped() const;

 private:
  /// Each column from that of a term to that of an axis, of a size near 1.
  [[nodiscard]] arma::mat along_axes(arma::mat columns) const;
  /// From weights on the kept axes to weights on the terms, in each column.
  [[nodiscard]] arma::mat on_terms(const arma::mat& weights) const;
  void choose_units();
  /// Returns how many of the kept axes have a flat prior.
  std::size_t drop_dependent(const arma::mat& products);
  [[nodiscard]] std::vector<MixedProblem::Scale> scales() const;
  void constrain();
  [[nodiscard]] bool shrinks_levels() const;

  const Specification& spec_;
  Coordinates coordinates_;
  arma::vec units_;  ///< Per axis, and for the target.
  std::vector<bool> is_flat_, has_prior_;
  arma::uvec kept_;
  double freedom_ = 0, rounding_error_ = 0;
  MixedSolution solution_;
};

}  // namespace basisfit
